#include "syntax/lanes.h"

#include <stdio.h>

#include "syntax/characters.h"

Axes axes_at(const char *bracket) {
    size_t colons = 0;
    Axes axes = {0};
    const char *next = bracket;
    for (char opening = '['; *next == opening; opening = ',') {
        const char *item = after_space(next + 1);
        bool is_none = is_word(item, word_length(item), "None");
        if (!is_none && *item != ':')
            return (Axes){0};
        axes.later_axes += is_none && colons;
        colons += !is_none;
        next = after_space(item + (is_none ? strlen("None") : 1));
    }
    if (*next != ']' || !colons)
        return (Axes){0};
    axes.length = (size_t)(next + 1 - bracket);
    if (colons > 1)
        axes.mistake =
            "only a vector can be given new axes; put one `:` on each vector, as in x[:, None, None]";
    else if (axes.later_axes > MOST_LATER_AXES)
        axes.mistake = "too many axes";
    return axes;
}

/* Takes WORD) or DIGITS), and returns what follows; or NULL. */
static const char *take_last_argument(Lane *lane, const char *argument) {
    lane->word = argument;
    lane->word_length = *argument == '0' ? 1 : word_length(argument) + digit_count(argument);
    const char *closing = after_space(argument + lane->word_length);
    return lane->word_length && *closing == ')' ? closing + 1 : NULL;
}

static const char *take_grid_axis(Lane *lane, const char *inside) {
    const char *axis = after_token(after_token(inside, "axis"), "=");
    axis = axis ? axis : inside;
    const char *end =
        *axis >= '0' && *axis <= '2' && !is_digit(axis[1]) ? take_last_argument(lane, axis) : NULL;
    lane->mistake = end ? NULL : "the axis of the grid must be written 0, 1 or 2";
    return end;
}

static const char *take_range(Lane *lane, const char *inside) {
    const char *second = after_token(after_token(inside, "0"), ",");
    const char *end = second ? take_last_argument(lane, second) : NULL;
    lane->mistake = end ? NULL : "write START + tl.arange(0, LENGTH), where LENGTH is one name or one number";
    return end;
}

/* Returns the end of the call; NULL if it has a mistake, or there is none. */
static const char *take_call(Lane *lane, const char *start) {
    static const char *const functions[] = {"arange", "program_id", "num_programs"};
    const char *name = *start == 't' && starts_with(start, "tl.") ? start + strlen("tl.") : start;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (*name != *functions[i])
            continue;
        const char *inside = after_token(after_token(name, functions[i]), "(");
        if (inside) {
            lane->function = functions[i];
            return (i == 0 ? take_range : take_grid_axis)(lane, inside);
        }
    }
    return NULL;
}

Lane lane_at(const char *start) {
    Lane lane = {.word = start, .word_length = word_length(start)};
    const char *end = take_call(&lane, start);
    if (lane.mistake)
        return (Lane){.length = word_length(start), .mistake = lane.mistake, .function = lane.function};
    end = end ? end : start + lane.word_length;
    Axes axes = lane_is_scalar(&lane) ? (Axes){0} : axes_at(after_space(end));
    if (end == start || (!lane.function && !axes.length))
        return (Lane){0};
    lane.length = (size_t)((axes.length ? after_space(end) + axes.length : end) - start);
    lane.later_axes = axes.later_axes;
    lane.mistake = lane.word_length > LONGEST_LANE_WORD ? "this name is too long" : axes.mistake;
    return lane;
}

bool lane_is_scalar(const Lane *lane) {
    return lane->function && strcmp(lane->function, "arange") != 0;
}

LaneName lane_name(const Lane *lane) {
    static const char nones[] = ", None, None, None, None, None, None, None, None";
    const char *opening = !lane->function ? "" : lane_is_scalar(lane) ? "(" : "(0, ";
    LaneName name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%.*s%s%s%.*s%s", lane->function ? lane->function : "",
                   opening, (int)lane->word_length, lane->word, lane->function ? ")" : "",
                   lane->later_axes ? "[:" : "", (int)(lane->later_axes * strlen(", None")), nones,
                   lane->later_axes ? "]" : "");
    return name;
}
