/* Users' names as identifiers of a target language.
 *
 * A name that the target uses gets a trailing `_`. Where that would not do, the name is escaped: `sv_0`, and
 * then the name with `_0` for each `_`. Names that look like either result are escaped too, so no two share
 * one. A source, such as L['x'].size()[0], is always escaped: sv_0L_kx_asize_c_i0. */
#include <string.h>

#include "core/text.h"
#include "emit/emit.h"
#include "syntax/characters.h"
#include "syntax/sources.h"

/* Each list has a space on both sides of every word. */
static const char generated_words[] = " abs max min prologue torch ";

static const char python_keywords[] =
    " False None True and as assert async await break class continue def del elif else except finally for "
    "from "
    "global if import in is lambda nonlocal not or pass raise return try while with yield ";

/* What generated code uses. */
static const char python_words[] = " ValueError hasattr int len random range tl triton tuple ";

/* C and C++ share their lists, so that one header can serve both. */
static const char c_words[] =
    /* Keywords, up to C23 and C++20. */
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete "
    "do "
    "double dynamic_cast else enum explicit export extern false float for fortran friend goto if import "
    "inline "
    "int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
    "public "
    "register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast "
    "struct switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual "
    "union "
    "unsigned using virtual void volatile while xor xor_eq "
    /* Macros that are not in capitals, or are short. */
    "I L_ctermid L_cuserid L_tmpnam MaxTypeIndex P_tmpdir assert complex errno i386 imaginary linux "
    "math_errhandling "
    "noreturn offsetof sched_priority stderr stdin stdout unix va_arg va_copy va_end va_list va_start "
    /* What generated code uses. */
    "at c10 main rand snprintf std vsnprintf ";

/* Families of macros that have small letters: PRId64, M_PIl, SYS_read, and the members of signal.h. */
static const char *const c_prefixes[] = {"PRI", "SCN", "M_", "SYS_", "sa_", "si_", "sigev_"};

enum { SHORTEST_MACRO = 3 }; /* shorter names in capitals, such as N and H0, are common sizes */

static bool is_listed(const char *words, const char *name) {
    size_t length = strlen(name);
    for (const char *found = words; length && (found = strstr(found + 1, name));)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

/* The headers of the C library and of PyTorch define thousands of macros, so all names in capitals count. */
static bool is_taken_in_c(const char *name) {
    size_t length = strlen(name);
    if (length >= SHORTEST_MACRO && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
        return true;
    for (size_t i = 0; i < COUNT_OF(c_prefixes); i++)
        if (starts_with(name, c_prefixes[i]))
            return true;
    return (length > 2 && strcmp(name + length - 2, "_t") == 0) || is_listed(c_words, name);
}

static bool is_c_like(sv_language language) {
    return language == SV_C || language == SV_CPP;
}

bool is_library_function(const char *name, sv_language language) {
    static const char functions[] =
        " abort abs acos aligned_alloc alloca asin at_quick_exit atan atan2 atexit atof atoi atol atoll"
        " bcopy bsearch bzero calloc cbrt ceil clearerr clock conj copysign cos cosh div erf erfc exit exp"
        " exp2 expm1 fabs fclose fdim feof ferror fflush fgetc fgetpos fgets floor fma fmax fmin fmod fopen"
        " fprintf fputc fputs fread free freopen frexp fscanf fseek fsetpos ftell fwrite gamma getc getchar"
        " getenv getline hypot imaxabs imaxdiv index isinf isnan j0 j1 jn labs ldexp ldiv lgamma llabs lldiv"
        " log log10 log1p log2 logb malloc mblen mbstowcs mbtowc memcmp memcpy memmove memset modf nan"
        " nearbyint nextafter perror pow printf putc putchar puts qsort quick_exit rand random realloc"
        " remainder remove rename rewind rindex rint round scanf setbuf setvbuf signbit sin sinh sprintf"
        " sqrt srand sscanf strcat strchr strcmp strcpy strlen strtod strtof strtoimax strtol strtold"
        " strtoll strtoul strtoull strtoumax system tan tanh tgamma time tmpfile tmpnam trunc ungetc"
        " vfprintf vfscanf vprintf vscanf vsprintf vsscanf wcstombs wctomb y0 y1 yn ";
    return is_c_like(language) && is_listed(functions, name);
}

bool is_python_keyword(const char *name) {
    return is_listed(python_keywords, name);
}

static bool is_taken(const char *name, sv_language language) {
    return is_listed(generated_words, name) ||
           (is_c_like(language) ? is_taken_in_c(name)
                                : is_python_keyword(name) || is_listed(python_words, name));
}

/* Python mangles `__x` inside a class. C reserves `_X` too, and C++ `__` anywhere. */
static bool is_reserved(const char *name, sv_language language) {
    if (starts_with(name, "sv_") || starts_with(name, "__"))
        return true;
    return is_c_like(language) &&
           (strstr(name, "__") || (name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z'));
}

/* A step of a source is marked where it opens, as a key, index, attribute or call. The next mark ends it. */
static const char *mark_of_step(const char *punctuation) {
    switch (*punctuation) {
    case '[': return punctuation[1] == '\'' ? "_k" : "_i";
    case '.': return "_a";
    case '(': return "_c";
    case '-': return "_m";
    default: return "";
    }
}

static const char *escaped(Context *ctx, const char *name) {
    Text text = {0};
    text_add(ctx, &text, "sv_0");
    for (bool is_in_key = false; *name; name++) {
        is_in_key ^= *name == '\'';
        if (is_word_character(*name))
            text_add_span(ctx, &text, *name == '_' ? "_0" : name, *name == '_' ? 2 : 1);
        else if (is_in_key && *name != '\'')
            text_format(ctx, &text, "_x%02x", (unsigned char)*name);
        else
            text_add(ctx, &text, mark_of_step(name));
    }
    return text.items;
}

const char *target_name(Context *ctx, const char *name, sv_language language) {
    size_t length = strlen(name);
    if (is_reserved(name, language) || source_at(name).length)
        return escaped(ctx, name);
    if (length == 0 || name[length - 1] != '_')
        return is_taken(name, language) ? format_string(ctx, "%s_", name) : name;
    bool clashes = is_taken(name, language) || is_taken(arena_string(ctx, name, length - 1), language);
    return clashes ? escaped(ctx, name) : name;
}
