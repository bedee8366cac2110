#include "config.h"

#include "workflow/key.h"

#include "core/clock.h"
#include "io/journal/job.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

bool kc_key_of_file(const char *path, uint64_t *key)
{
    char block[1 << 16];
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        *key = XXH3_64bits_withSeed(block, length, *key);
    bool failed = ferror(file);
    fclose(file);
    return !failed;
}

static uint64_t add_text(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), key);
}

static uint64_t add_names(uint64_t key, const kc_names *names)
{
    return XXH3_64bits_withSeed(names->text.data, names->text.length, key);
}

static uint64_t add_options(uint64_t key, const kc_step_call *call)
{
    KC_FOR_OPTIONS (group, option, call->step->groups) {
        const void *field = kc_options_field(call->settings, group, option);
        const char *path = option->kind == KC_OPTION_INPUT ? *(const char *const *)field : NULL;
        if (!path && !(group->use & KC_NO_EFFECT))
            key = kc_options_hash(option, field, key);
        else if (path && !kc_key_of_file(path, &key)) /* a pipe may hold anything */
            key += (uint64_t)(1e6 * kc_clock_read(CLOCK_REALTIME));
    }
    return key;
}

static uint64_t add_annotations(uint64_t key, const kc_dataset *dataset)
{
    const kc_annotations *annotations = &dataset->annotations;
    key = add_names(add_names(key, &dataset->matrix.samples), &annotations->names);
    for (int32_t i = 0; i < annotations->names.count; i++)
        key = XXH3_64bits_withSeed(annotations->columns[i].codes,
                                   (size_t)dataset->matrix.samples.count * sizeof(int32_t),
                                   add_names(key, &annotations->columns[i].levels));
    return key;
}

/* Takes over the text. */
static kc_status add_made_text(uint64_t *key, char *text, kc_error *error)
{
    if (!text)
        return kc_fail(error, "out of memory");
    *key = add_text(*key, text);
    free(text);
    return KC_OK;
}

kc_status kc_key_of_step(const kc_step_call *call, uint64_t *key, kc_error *error)
{
    const kc_workflow *workflow = call->workflow;
    const kc_dataset *dataset = &workflow->dataset;
    unsigned traits = call->step->traits;
    *key = add_text(add_text(KC_SPEC_VERSION, PACKAGE_VERSION), call->step->name);
    if (call->step->groups)
        *key = add_options(*key, call);
    if (traits & KC_READS_MATRIX)
        *key ^= kc_run_job_describe(&dataset->matrix, &(kc_params){0}, (kc_selection){0}, 0, 0)
                    .checksum;
    if (traits & KC_READS_NETWORK)
        *key = add_text(*key, workflow->network.info->digest);
    if (traits & KC_READS_WHOLE)
        *key = add_text(*key, workflow->whole.info->digest);
    if (traits & KC_READS_NODE_COLUMNS) {
        json_t *columns = kc_workflow_node_columns(workflow);
        char *text = json_dumps(columns, JSON_COMPACT);
        json_decref(columns);
        KC_CHECK(add_made_text(key, text, error));
    }
    if (traits & KC_READS_ANNOTATIONS)
        *key = add_annotations(*key, dataset);
    if (traits & (KC_READS_ANNOTATIONS | KC_READS_FEATURES) && dataset->cells)
        *key = add_annotations(*key, dataset->cells);
    if (traits & KC_READS_FEATURES)
        KC_CHECK(add_made_text(key, kc_features_describe(&workflow->features, error), error));
    if (traits & KC_READS_GENE_INFO)
        for (int text = 0; text < KC_GENE_TEXTS; text++)
            *key = add_names(add_names(*key, &dataset->gene_info.genes),
                             &dataset->gene_info.texts[text]);
    if (traits & KC_READS_OMISSIONS)
        *key = add_names(add_names(*key, &dataset->omissions.names), &dataset->omissions.reasons);
    if (!(traits & KC_READS_RESULTS))
        return KC_OK;
    *key = add_names(add_names(*key ^ workflow->all_keys, &workflow->choices), &workflow->methods);
    char folder[PATH_MAX]; /* which the report's command names */
    *key = add_text(*key, getcwd(folder, sizeof folder) ? folder : "");
    for (int i = 1; i < workflow->arguments->argc; i++)
        *key = add_text(*key, workflow->arguments->argv[i]);
    return add_made_text(key, json_dumps(workflow->facts, JSON_COMPACT | JSON_SORT_KEYS), error);
}
