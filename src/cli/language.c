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
