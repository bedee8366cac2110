#include "io/annotations/gene_info.h"

#include "io/text/clean.h"
#include "io/text/heading.h"
#include "io/text/table.h"

#include <ctype.h>
#include <fnmatch.h>

enum { MOST_JUDGED = 500, LONGEST_TEXT = 1000 };

/* How plainly a heading says that the column holds each kind of text; 0 if it cannot. */
static int merit_of(kc_span heading, int text)
{
    static const char *const patterns[KC_GENE_TEXTS][4] = {
        {"*symbol?(s)", "?(external|associated)@(gene|feature|geneshort|preferred|common)name?(s)",
         "@(gene?(s)|name|label)", "@(description|alias)"},
        {"?(gene|protein)description", "?(gene|protein)@(desc|product|title|fullname|annotation)",
         "?(gene|protein)name?(s)", "@(function|definition)"}};
    char key[40];
    size_t length = 0;
    for (size_t i = 0; i < heading.length && length + 1 < sizeof key; i++)
        if (isalnum((unsigned char)heading.data[i]))
            key[length++] = (char)tolower((unsigned char)heading.data[i]);
    key[length] = '\0';
    for (int i = 0; i < 4; i++)
        if (fnmatch(patterns[text][i], key, FNM_EXTMATCH) == 0)
            return 5 - i;
    return heading.length == 0 || text == KC_GENE_DESCRIPTION; /* phrases speak for themselves */
}

bool kc_gene_info_wants(kc_span heading)
{
    return merit_of(heading, KC_GENE_SYMBOL) > 1 || merit_of(heading, KC_GENE_DESCRIPTION) > 1;
}

/* Empty if it says nothing, or only repeats the gene's name. */
static kc_span text_at(const kc_names *genes, const kc_names *cells, int32_t gene)
{
    static const char *const blanks[] = {"na", "n/a", "#n/a", "<na>", "null",
                                         "-",  "---", "0",    NULL};
    kc_span cell = kc_span_trim(kc_clean_span(cells, gene));
    if (cell.length > LONGEST_TEXT)
        for (cell.length = LONGEST_TEXT; cell.length && (cell.data[cell.length] & 0xc0) == 0x80;)
            cell.length--;
    if (kc_span_among(cell, blanks) || kc_span_equals(cell, "nan") || kc_span_equals(cell, "NaN") ||
        kc_span_equals(cell, kc_names_get(genes, gene)) || !kc_clean_is_utf8(cell))
        cell.length = 0;
    return cell;
}

/* By the cells, as GTEx heads its symbols "Description", and Bioconductor its descriptions
 * "GENENAME". KC_GENE_TEXTS stands for numbers, other identifiers, and classes such as biotypes. */
static kc_status judge(const kc_names *genes, const kc_names *cells, bool is_headed, int *text,
                       kc_error *error)
{
    kc_names judged = {0};
    int32_t phrases = 0, codes = 0, repeats = 0, *first = NULL;
    kc_status status = KC_OK;
    for (int32_t gene = 0; gene < genes->count && judged.count < MOST_JUDGED; gene++) {
        kc_span cell = text_at(genes, cells, gene);
        if (cell.length == 0)
            continue;
        KC_TRY(kc_names_add(&judged, cell.data, cell.length, error));
        const char *word = kc_names_get(&judged, judged.count - 1);
        phrases += strchr(word, ' ') && !strstr(word, "///"); /* which is between symbols */
        codes += !word[strspn(word, "0123456789.,;:+-eE")] || kc_heading_is_gene_id(word);
    }
    KC_TRY(kc_clean_find_repeats(&judged, &first, &repeats, error));
    *text = 2 * phrases > judged.count ? KC_GENE_DESCRIPTION : KC_GENE_SYMBOL;
    if (10 * codes >= 9 * judged.count || (!is_headed && 2 * repeats >= judged.count))
        *text = KC_GENE_TEXTS;
cleanup:
    kc_names_free(&judged);
    free(first);
    return status;
}

kc_status kc_gene_info_offer(kc_gene_info *info, const kc_names *genes, kc_span heading,
                             const kc_names *cells, kc_error *error)
{
    int text;
    if (cells->count != genes->count)
        return KC_OK;
    KC_CHECK(judge(genes, cells, kc_gene_info_wants(heading), &text, error));
    /* Next to a column of symbols, descriptions may be single words. */
    if (text == KC_GENE_SYMBOL && merit_of(heading, KC_GENE_DESCRIPTION) > 3 &&
        info->merits[text] > merit_of(heading, text))
        text = KC_GENE_DESCRIPTION;
    if (text == KC_GENE_TEXTS || merit_of(heading, text) <= info->merits[text])
        return KC_OK;
    if (!info->sorted) {
        KC_CHECK(kc_names_copy(&info->genes, genes, error));
        KC_CHECK(kc_names_sort(genes, &info->sorted, error));
    }
    kc_names *texts = &info->texts[text];
    info->merits[text] = merit_of(heading, text);
    kc_names_free(texts);
    for (int32_t gene = 0; gene < genes->count; gene++) {
        kc_span cell = text_at(genes, cells, gene);
        KC_CHECK(kc_names_add(texts, cell.data, cell.length, error));
    }
    return kc_clean_text(texts, error);
}

static const char *look_up(const kc_gene_info *info, int text, const char *name)
{
    int32_t gene =
        kc_gene_info_has(info, text) ? kc_names_find(&info->genes, info->sorted, name) : -1;
    return gene < 0 ? "" : kc_names_get(&info->texts[text], gene);
}

const char *kc_gene_info_symbol(const kc_gene_info *info, const char *gene)
{
    return look_up(info, KC_GENE_SYMBOL, gene);
}

const char *kc_gene_info_description(const kc_gene_info *info, const char *gene)
{
    return look_up(info, KC_GENE_DESCRIPTION, gene);
}

const char *kc_gene_info_label(const kc_gene_info *info, const char *gene)
{
    const char *symbol = kc_gene_info_symbol(info, gene);
    return *symbol ? symbol : gene;
}

const char *kc_gene_info_cell(const kc_gene_info *info, int text, const char *gene)
{
    if (!kc_gene_info_has(info, text))
        return NULL;
    return (text == KC_GENE_SYMBOL ? kc_gene_info_label : kc_gene_info_description)(info, gene);
}

const char *kc_gene_info_headings(const kc_gene_info *info)
{
    static const char *const ends[2][2] = {{"\n", "\tdescription\n"},
                                           {"\tsymbol\n", "\tsymbol\tdescription\n"}};
    return ends[kc_gene_info_has(info, KC_GENE_SYMBOL)]
               [kc_gene_info_has(info, KC_GENE_DESCRIPTION)];
}

void kc_gene_info_print(const kc_gene_info *info, const kc_names *genes, FILE *stream)
{
    kc_table table = {.stream = stream};
    kc_table_put(&table, "gene\tsymbol\tdescription\n");
    for (int32_t i = 0; i < genes->count; i++) {
        const char *gene = kc_names_get(genes, i), *symbol = kc_gene_info_symbol(info, gene);
        const char *description = kc_gene_info_description(info, gene);
        if (*symbol || *description)
            KC_TABLE_ROW(&table, KC_CELL_TEXT(gene), KC_CELL_TEXT(symbol),
                         KC_CELL_TEXT(description));
    }
}

void kc_gene_info_free(kc_gene_info *info)
{
    kc_names_free(&info->genes);
    free(info->sorted);
    for (int text = 0; text < KC_GENE_TEXTS; text++)
        kc_names_free(&info->texts[text]);
    *info = (kc_gene_info){0};
}
