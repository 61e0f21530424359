#include "language.h"

#include <string.h>

ExitStatus read_language(const char *name, sv_language *language) {
    static const char *const names[] = {
        [SV_PYTHON] = "python", [SV_C] = "c", [SV_CPP] = "cpp", [SV_TRITON] = "triton"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *language = (sv_language)i;
            return EXIT_OK;
        }
    }
    return complain_of_call("unknown language `%s`; the languages are python, c, cpp and triton", name);
}

ExitStatus read_width(const char *name, sv_index_width *width) {
    static const char *const names[] = {
        [SV_WIDTH_32] = "32", [SV_WIDTH_64] = "64", [SV_WIDTH_UNBOUNDED] = "unbounded"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && strcmp(name, names[i]) == 0) {
            *width = (sv_index_width)i;
            return EXIT_OK;
        }
    }
    return complain_of_call("unknown width `%s`; the widths are 32, 64 and unbounded", name);
}
