#include "io/text/heading.h"

#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>

/* Each word stands between spaces. */
static const struct {
    kc_heading kind;
    const char *words;
} vocabulary[] = {
    {KC_HEADING_EMPTY, " unnamed0 rowname rownames index "},
    {KC_HEADING_GENE,
     " gene genes geneid geneids genename genenames genesymbol genesymbols id ids idref identifier"
     " name names symbol probe probeid probeset probesetid feature features featureid transcript"
     " transcriptid transcriptids targetid trackingid tx txname ensembl ensemblid ensemblgeneid"
     " hugosymbol hgncsymbol externalgenename geneshortname locus locustag orf protein proteinid"
     " accession mirna otuid genestableid transcriptstableid phenotypeid "},
    {KC_HEADING_SAMPLE, " sample samples sampleid samplename cell cellid barcode patient patientid"
                        " subject subjectid "},
    {KC_HEADING_CHROMOSOME, " chr chrom chromosome chromosomename seqname seqnames contig"
                            " chromosomescaffoldname "},
    {KC_HEADING_POSITION, " start end stop startposition endposition position pos width "},
    {KC_HEADING_PROPERTY,
     " length genelength transcriptlength effectivelength efflength strand description"
     " genedescription biotype genebiotype genetype entrez entrezid entrezgene entrezgeneid"
     " ncbiid ncbigene ncbigeneid hgncid taxid taxonid genestart geneend transcriptstart"
     " transcriptend exonlength exoniclength numexons gccontent genegccontent "
     "percentagegenegccontent"
     " gcpercent gweight mean average median sum total grandtotal stdev stddev variance "},
    {KC_HEADING_STATISTIC, " basemean log2foldchange logfc log2fc foldchange lfcse stat pvalue pval"
                           " padj pvaladj adjpval qvalue fdr aveexpr logcpm teststat "},
    {KC_HEADING_MEASURE,
     " tpm fpkm rpkm numreads estcounts expectedcount coverage isopct unstranded strandedfirst"
     " strandedsecond tpmunstranded fpkmunstranded fpkmuqunstranded fpkmconflo fpkmconfhi "},
};

/* Whether it ends in one of `words`, in any case, after a space or a mark. */
static bool ends_in_word(kc_span heading, const char *const *words)
{
    for (; *words; words++) {
        size_t length = strlen(*words);
        if (heading.length > length &&
            !isalnum((unsigned char)heading.data[heading.length - length - 1]) &&
            strncasecmp(heading.data + heading.length - length, *words, length) == 0)
            return true;
    }
    return false;
}

/* As in "Gene start (bp)". */
static kc_span without_unit(kc_span heading)
{
    static const char *const units[] = {"(bp)", "(kb)", "(nt)", "[bp]", NULL};
    enum { UNIT_BYTES = 4 };
    if (heading.length > UNIT_BYTES &&
        kc_span_among(kc_span_after(heading, heading.length - UNIT_BYTES), units))
        heading.length -= UNIT_BYTES;
    return heading;
}

static kc_heading look_up(kc_span heading)
{
    char key[32] = " ";
    size_t length = 1;
    for (size_t i = 0; i < heading.length; i++) {
        unsigned char byte = (unsigned char)heading.data[i];
        if (byte >= 0x80 || length + 2 == sizeof key)
            return KC_HEADING_OTHER;
        if (isalnum(byte))
            key[length++] = (char)tolower(byte);
    }
    key[length] = ' ';
    for (size_t i = 0; i < KC_COUNT_OF(vocabulary); i++)
        if (strstr(vocabulary[i].words, key))
            return vocabulary[i].kind;
    return KC_HEADING_OTHER;
}

kc_heading kc_heading_classify(kc_span heading)
{
    /* These are often named after their sample or contrast, as in "liver.Detection Pval". */
    static const char *const statistics[] = {"pval",    "pvalue",         "p-value", "p.value",
                                             "p_value", "p value",        "padj",    "logfc",
                                             "log2fc",  "log2foldchange", NULL};
    if (heading.length == 0)
        return KC_HEADING_EMPTY;
    kc_heading kind = look_up(without_unit(heading));
    return kind == KC_HEADING_OTHER && ends_in_word(heading, statistics) ? KC_HEADING_STATISTIC
                                                                         : kind;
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
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}
