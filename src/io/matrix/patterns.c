#include "io/matrix/patterns.h"

#include "io/text/clean.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

enum { LONGEST = 48, MOST_OFFERED = 10, MOST_TRIED = 400 };

typedef struct {
    char text[LONGEST + 2];
    int32_t matches;
} pattern;

/* 0 if it takes every column, or another kind than this one. */
static int32_t count_matches(const char *text, const kc_names *headings, const bool *kinds,
                             int32_t item)
{
    int32_t matches = 0;
    for (int32_t i = 0; i < headings->count; i++) {
        if (fnmatch(text, kc_names_get(headings, i), 0) != 0)
            continue;
        if (kinds[i] != kinds[item])
            return 0;
        matches++;
    }
    return matches < headings->count ? matches : 0;
}

/* The start or end of a heading that the most columns share: whole words where that takes as many,
 * and as many of them as possible. */
static pattern best_for(const kc_names *headings, const bool *kinds, int32_t item)
{
    kc_span name = kc_clean_span(headings, item);
    pattern best = {"", 0}, trial;
    for (size_t length = 1; length < KC_MIN(name.length, LONGEST); length++)
        for (int at_end = 0; at_end < 2; at_end++) {
            const char *cut = name.data + (at_end ? name.length - length : length);
            bool is_word = !isalnum((unsigned char)cut[at_end - 1]) && cut[at_end - 1] > 0;
            if (!is_word &&
                (at_end || !isdigit((unsigned char)*cut) || isdigit((unsigned char)cut[-1])))
                continue;
            snprintf(trial.text, sizeof trial.text, at_end ? "*%.*s" : "%.*s*", (int)length,
                     at_end ? cut : name.data);
            trial.matches =
                strpbrk(trial.text, "',\\[") ? 0 : count_matches(trial.text, headings, kinds, item);
            if (trial.matches > best.matches || (trial.matches == best.matches && is_word))
                best = trial;
        }
    return best;
}

void kc_patterns_offer(const kc_names *headings, const bool *kinds, char text[KC_PATTERNS_BYTES])
{
    pattern offered[MOST_OFFERED];
    int32_t count = 0, tried = 0;
    size_t length = 0;
    *text = '\0';
    for (int32_t i = 0; i < headings->count && count < MOST_OFFERED && tried < MOST_TRIED; i++) {
        bool is_covered = false;
        for (int32_t k = 0; k < count; k++)
            is_covered |= fnmatch(offered[k].text, kc_names_get(headings, i), 0) == 0;
        if (is_covered)
            continue;
        tried++;
        offered[count] = best_for(headings, kinds, i);
        if (offered[count].matches < 3)
            continue;
        length +=
            (size_t)sprintf(text + length, "%s'%s' (%d%s)", count ? " or " : "",
                            offered[count].text, offered[count].matches, count ? "" : " columns");
        count++;
    }
}
