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
     " accession mirna otuid "},
    {KC_HEADING_SAMPLE, " sample samples sampleid samplename cell cellid barcode patient patientid"
                        " subject subjectid "},
    {KC_HEADING_CHROMOSOME, " chr chrom chromosome chromosomename seqname seqnames contig "},
    {KC_HEADING_POSITION, " start end stop startposition endposition position pos width "},
    {KC_HEADING_PROPERTY,
     " length genelength transcriptlength effectivelength efflength strand description"
     " genedescription biotype genebiotype genetype entrez entrezid entrezgene entrezgeneid"
     " gccontent gweight mean average median sum total grandtotal stdev stddev variance "},
    {KC_HEADING_STATISTIC, " basemean log2foldchange logfc log2fc foldchange lfcse stat pvalue pval"
                           " padj adjpval qvalue fdr aveexpr logcpm "},
    {KC_HEADING_MEASURE,
     " tpm fpkm rpkm numreads estcounts expectedcount coverage isopct unstranded strandedfirst"
     " strandedsecond tpmunstranded fpkmunstranded fpkmuqunstranded fpkmconflo fpkmconfhi "},
};

kc_heading kc_heading_classify(kc_span heading)
{
    char key[32] = " ";
    size_t length = 1;
    if (heading.length == 0)
        return KC_HEADING_EMPTY;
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
