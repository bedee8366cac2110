/* Whether a comma in a number is the decimal mark or groups thousands. */
#include "io/matrix/layout.h"

#include <inttypes.h>

/* With this many values like 1,234 and none below 1000, the comma is taken for a decimal mark. */
enum { CONVINCING_COUNT = 50 };

/* With this many like 1.234, and only whole numbers under 1000 beside them, the point is in doubt.
 */
enum { SUSPICIOUS_COUNT = 20 };

typedef struct {
    int64_t points, commas; /* cells that can only be read with this mark */
    int64_t either_point;   /* like 1.234 */
    int64_t either_comma;   /* like 1,234 */
    int64_t small_integers; /* other than 0 */
    int64_t large_integers; /* from 1000 on */
    bool grouped;           /* in some cell, beyond doubt */
    kc_span example;        /* of either kind */
    int64_t line;
} style_evidence;

static bool reads(kc_span cell, bool comma, bool grouped)
{
    float value;
    return kc_number_parse(cell, (kc_number_style){comma, grouped}, &value) == KC_NUMBER_FINITE;
}

static void weigh(style_evidence *evidence, kc_span cell, int64_t line)
{
    bool has_comma = memchr(cell.data, ',', cell.length);
    if (!has_comma && !memchr(cell.data, '.', cell.length)) {
        int64_t count;
        if (kc_number_parse_count(cell, &count) && count > 0)
            ++*(count < 1000 ? &evidence->small_integers : &evidence->large_integers);
        return;
    }
    bool with_point = reads(cell, false, true), with_comma = reads(cell, true, true);
    if (with_point != with_comma) {
        ++*(with_point ? &evidence->points : &evidence->commas);
        evidence->grouped |= !reads(cell, with_comma, false);
    } else if (with_point &&
               (has_comma ? evidence->either_comma++ == 0
                          : evidence->either_point++ == 0 && !evidence->either_comma)) {
        evidence->example = cell;
        evidence->line = line;
    }
}

kc_status kc_text_layout_find_style(const kc_text_layout *layout, kc_columns *columns,
                                    const kc_read_options *options, kc_error *error)
{
    kc_number_style *style = &columns->style;
    *style = (kc_number_style){options->decimal == KC_DECIMAL_COMMA, true};
    if (options->decimal != KC_DECIMAL_AUTO)
        return KC_OK;
    style_evidence evidence = {0};
    for (int32_t row = layout->body; row < layout->head.count; row++) {
        const kc_record *record = &layout->head.rows[row].record;
        kc_cells cells = kc_cells_of(record->text, layout->delimiter);
        kc_cell cell;
        for (int32_t i = 0; i < layout->width && kc_cells_next(&cells, &cell); i++)
            if (kc_role_holds_values(columns->roles[i]) && kc_text_layout_is_usual(layout, row))
                weigh(&evidence, kc_span_trim(cell.text), record->line);
    }
    *style = (kc_number_style){evidence.commas > evidence.points, evidence.grouped};
    bool is_point_doubtful = evidence.either_point >= SUSPICIOUS_COUNT && !evidence.points &&
                             evidence.small_integers && !evidence.large_integers;
    if (evidence.commas || evidence.grouped || !(evidence.either_comma || is_point_doubtful))
        return KC_OK;
    style->comma = layout->delimiter == ';' ||
                   (!evidence.small_integers && evidence.either_comma >= CONVINCING_COUNT);
    if (style->comma && !evidence.points && !evidence.either_point)
        return KC_OK;
    return kc_fail(error,
                   "line %" PRId64 ": the mark in '%.*s' may set off decimals or group thousands; "
                   "name the decimal mark with --decimal comma or --decimal point",
                   evidence.line, KC_SHOW(evidence.example));
}
