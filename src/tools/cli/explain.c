/* `--explain`: the steps behind an answer. */
#include "statements.h"

static const char *text_of(const Output *output, sv_expr *expr) {
    const char *text = sv_print(output->ctx, expr);
    return text ? text : "...";
}

static void answer_facts(const Output *output, const char *lead, sv_list facts) {
    if (!output->is_json && facts.count == 0)
        return;
    answer_punctuation(output, lead);
    answer_list_open(output, "facts");
    for (size_t i = 0; i < facts.count; i++)
        answer_string(output, NULL, text_of(output, facts.items[i]));
    answer_list_close(output);
}

static void answer_step(const Output *output, const sv_step *step) {
    answer_punctuation(output, "\n  # ");
    answer_object_open(output, "rule", step->rule);
    answer_punctuation(output, ": ");
    answer_string(output, "from", text_of(output, step->from));
    answer_punctuation(output, " => ");
    answer_string(output, "to", text_of(output, step->to));
    answer_facts(output, ", by ", step->facts);
    answer_object_close(output);
}

void answer_explanation(const Output *output, const sv_explanation *explanation) {
    if (output->is_json)
        answer_list_open(output, "steps");
    for (size_t i = 0; i < explanation->step_count; i++)
        answer_step(output, &explanation->steps[i]);
    if (output->is_json)
        answer_list_close(output);
    answer_facts(output, "\n  # in all, by ", explanation->facts);
}
