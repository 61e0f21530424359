/* Any bytes are a schema or a placed error. A schema reads back as itself, and so do its variants' texts. */
#include "target.h"

static void check_variant(sv_context *ctx, const char *text, sv_schema_kind kind) {
    /* A variant may be no schema, as when it has more than SV_MAX_ARGUMENTS arguments. */
    const sv_schema *variant = text ? sv_parse_schema(ctx, text) : NULL;
    expect(!variant || (strcmp(variant->text, text) == 0 && variant->kind == kind),
           "a variant is of its kind");
}

static void write_shape_functions(sv_context *ctx, const char *text) {
    expect(sv_operator(ctx, text) == SV_OK, "any schema can be a problem's operator");
    (void)sv_declare_size(ctx, "n", SV_NONE, -1, SV_NONE);
    (void)sv_declare_size(ctx, "k_1", SV_NONE, 1, SV_NONE);
    (void)sv_operator_output(ctx, &(sv_result_shape){.is_broadcast = true});
    bool has_python = sv_prologue(ctx, &(sv_prologue_options){.language = SV_PYTHON});
    bool has_lazy = sv_prologue(ctx, &(sv_prologue_options){.language = SV_CPP, .lazy = true});
    expect(has_python == has_lazy, "a mismatch does not depend on the language");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = as_string(data, size);
    sv_context *ctx = sv_create(FUZZ_OPTIONS);
    const sv_schema *schema = sv_parse_schema(ctx, text);
    expect(schema || sv_last_error(ctx)->offset <= strlen(text), "an error has a place");
    if (schema) {
        const sv_schema *again = sv_parse_schema(ctx, schema->text);
        expect(again && strcmp(again->text, schema->text) == 0 &&
                   strcmp(again->dispatcher, schema->dispatcher) == 0,
               "a schema's text means the same");
        check_variant(ctx, schema->out_variant, SV_SCHEMA_OUT);
        check_variant(ctx, schema->copy_variant, SV_SCHEMA_FUNCTIONAL);
        write_shape_functions(ctx, text);
    }
    sv_destroy(ctx);
    free(text);
    return 0;
}
