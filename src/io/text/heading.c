#include "io/text/heading.h"

#include "core/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <xxhash.h>

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

kc_heading kc_heading_classify(kc_span heading)
{
    char key[32];
    size_t length = 0;
    for (size_t i = 0; i < heading.length; i++) {
        unsigned char byte = (unsigned char)heading.data[i];
        if (byte >= 0x80 || length + 1 == sizeof key)
            return KC_HEADING_OTHER;
        if (isalnum(byte))
            key[length++] = (char)tolower(byte);
    }
    key[length] = '\0';
    if (heading.length == 0 || matches("@(unnamed0|rowname?(s)|index)", key))
        return KC_HEADING_EMPTY;
    if (matches("@(sample|cell|barcode|patient|subject)?(s|id|name)", key))
        return KC_HEADING_SAMPLE;
    return matches(
               "@(?(ensembl|external|ncbi)@(gene|transcript|feature|protein|probe|locus|ensembl|"
               "entrez)?(s|set|tag|stable|short|gene)?(id|name|symbol)?(s)|"
               "?(target|tracking|otu|hugo|hgnc|tx)@(id|name|symbol)?(s|ref|entifier)|"
               "accession|orf|mirna)",
               key)
               ? KC_HEADING_GENE
               : KC_HEADING_OTHER;
}

static size_t run_length(kc_span text, int (*belongs)(int))
{
    size_t length = 0;
    while (length < text.length && belongs((unsigned char)text.data[length]))
        length++;
    return length;
}

/* Such as A0SH, SRR1423 or a barcode's bases. */
static bool is_code(kc_span word)
{
    size_t digits = 0, bases = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (islower((unsigned char)word.data[i]))
            return false;
        digits += isdigit((unsigned char)word.data[i]) != 0;
        bases += strchr("ACGTN", word.data[i]) != NULL;
    }
    return (digits && word.length >= 4 && run_length(word, isalpha) + digits < word.length) ||
           (bases == word.length && bases >= 8);
}

static bool is_of_project(kc_span name)
{
    return (kc_span_starts(name, "TCGA") || kc_span_starts(name, "GTEX")) && name.length > 8 &&
           !isalnum((unsigned char)name.data[4]);
}

uint64_t kc_heading_series(kc_span name, bool is_strict)
{
    uint64_t series = 0;
    /* Their codes hold letters and digits in any mix. */
    for (int dashes = is_of_project(name) * 7; dashes && name.length; dashes--) {
        size_t length = run_length(name, isalnum);
        bool ends = length == name.length || name.data[length] == '_' || name.data[length] == ' ';
        name = kc_span_after(name, length + !ends);
        dashes = ends ? 1 : dashes, series = 1;
    }
    while (name.length) {
        kc_span word = {name.data, run_length(name, isalnum)};
        size_t letters = run_length(name, isalpha), digits = run_length(name, isdigit);
        kc_span piece = {name.data, is_code(word) ? word.length : KC_MAX(letters + digits, 1)};
        name = kc_span_after(name, piece.length);
        if (is_code(word) || digits || (letters == 1 && (series || !is_strict)))
            piece = kc_span_of(is_code(word) ? "code" : digits ? "0" : "a");
        series = XXH3_64bits_withSeed(piece.data, piece.length, series);
    }
    return series;
}

uint64_t kc_heading_sample_accession(kc_span name)
{
    if (is_of_project(name))
        return XXH3_64bits(name.data, name.length) | 1;
    while (name.length) {
        char word[32];
        size_t length = run_length(name, isalnum);
        snprintf(word, sizeof word, "%.*s", (int)KC_MIN(length, sizeof word - 1), name.data);
        if (matches("@(GSM|[SEDC]R[RXS]|SAM[NEDC]?([AG]))[0-9][0-9][0-9][0-9]*", word))
            return XXH3_64bits(word, strlen(word)) | 1;
        name = kc_span_after(name, KC_MIN(length + 1, name.length));
    }
    return 0;
}

bool kc_heading_is_gene_id(const char *name)
{
#define DIGITS "[0-9][0-9][0-9][0-9][0-9]"
    static const char *const patterns[] = {
        "ENS*[GT]" DIGITS DIGITS "*",
        "A[Tt][1-5CM][Gg]" DIGITS "*",
        "LOC_Os[01][0-9]g" DIGITS "*",
        "FBgn" DIGITS "*",
        "WBGene" DIGITS "*",
        "ILMN_" DIGITS "*",
        "[NX][MR]_" DIGITS "*",
        "[0-9][0-9][0-9]*_at",
        "Y[A-P][LR][0-9][0-9][0-9][WC]",
    };
#undef DIGITS
    for (size_t i = 0; i < KC_COUNT_OF(patterns); i++)
        if (matches(patterns[i], name))
            return true;
    return false;
}
