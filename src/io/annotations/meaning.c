#include "io/annotations/meaning.h"

#include "core/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>

/* A day of the year is a trait, as in "flowering date"; a spreadsheet's day or 20240131 is not. */
enum { LEAST_DAY_NUMBER = 10000 };

typedef struct {
    char text[128];
} word_list;

/* In lower case, each after one space: "MouseID" and "mouse_id" are " mouse id". */
static word_list words_of(const char *heading)
{
    word_list words;
    size_t length = 0;
    for (unsigned char before = 0; *heading && length + 3 < sizeof words.text;
         before = (unsigned char)*heading++) {
        unsigned char byte = (unsigned char)*heading;
        if (!isalnum(byte) && byte != '#' && byte < 0x80)
            continue;
        if ((!isalnum(before) && before < 0x80) || (islower(before) && isupper(byte)) ||
            byte == '#')
            words.text[length++] = ' ';
        words.text[length++] = (char)tolower(byte);
    }
    words.text[length] = '\0';
    return words;
}

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_date(const char *text)
{
#define TWO "[0-9]?([0-9])"
#define YEAR "?(19|20)[0-9][0-9]"
#define MONTH "@(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)*([a-z])"
#define TIME "?([ T]" TWO ":[0-9][0-9]*)"
    return strlen(text) < 40 && (matches("@(19|20)[0-9][0-9][-/.]" TWO "[-/.]" TWO TIME, text) ||
                                 matches(TWO "[-/.]" TWO "[-/.]" YEAR TIME, text) ||
                                 matches(TWO "?([-/ ])" MONTH "?([-/ ])" YEAR TIME, text) ||
                                 matches("?(Public on )" MONTH " " TWO "?(,) " YEAR, text));
}

#define NUMBER "@(id|ids|identifier|barcode|accession|code|number|num|no|nr|#|index)"

static bool heads_individuals(const char *words)
{
#define INDIVIDUAL                                                                                 \
    "@(sample|subject|patient|participant|donor|individual|animal|mouse|rat|specimen|case|row|"    \
    "family|parent|parents)"
    return matches(" " INDIVIDUAL "?(?( )" NUMBER ")", words) || matches(" " NUMBER, words) ||
           matches(" unnamed?( +([0-9]))", words);
}

/* Not "cell number" or "copy number", which are amounts. */
static bool heads_codes(const char *words)
{
#define GROUP "@(library|run|lane|plate|well|batch|cage|cluster|replicate|rep|chip|slide|plot)"
    return matches("* @(id|ids|identifier|barcode|accession|code)", words) ||
           matches(" " GROUP "?(?( )" NUMBER ")", words);
}

kc_annotation_meaning kc_annotation_means(const char *heading, const kc_annotation *column)
{
    word_list words = words_of(heading);
    const double *numbers = column->numbers;
    int32_t levels = column->levels.count, dates = 0, numbered = 0;
    for (int32_t level = 0; level < levels; level++) {
        const char *text = kc_names_get(&column->levels, level);
        dates += !numbers && is_date(text);
        numbered += numbers ? numbers[level] == floor(numbers[level]) && numbers[level] >= 0
                            : strpbrk(text, "0123456789") != NULL;
    }
    if (2 * dates > levels || (numbers && levels > 0 && numbers[0] >= LEAST_DAY_NUMBER &&
                               matches("* @(date|dob|birthday|timestamp)?( *)", words.text)))
        return KC_MEANS_DATES;
    if (numbered < levels || levels <= 2)
        return numbers ? KC_MEANS_AMOUNTS : KC_MEANS_LABELS;
    /* R reads its own row numbers back as X. */
    if (heads_individuals(words.text) ||
        (numbers && strcmp(heading, "X") == 0 && numbers[0] == 1 && numbers[levels - 1] == levels))
        return KC_MEANS_INDIVIDUALS;
    return !numbers ? KC_MEANS_LABELS : heads_codes(words.text) ? KC_MEANS_CODES : KC_MEANS_AMOUNTS;
}
