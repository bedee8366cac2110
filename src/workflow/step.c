#include "config.h"

#include "workflow/step.h"

#include "core/log.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define RECORD_FORMAT "kincc-step 1"

typedef struct {
    char text[64];
} short_text;

static short_text step_file(const char *step, const char *ending)
{
    short_text name;
    snprintf(name.text, sizeof name.text, "steps/%.40s%s", step, ending);
    return name;
}

static short_text in_hexadecimal(uint64_t value)
{
    short_text digits;
    snprintf(digits.text, sizeof digits.text, "%016" PRIx64, value);
    return digits;
}

/* Empty if the file cannot be read. */
static short_text checksum_of(const kc_workflow *workflow, const char *name)
{
    char block[1 << 16];
    struct stat facts;
    uint64_t sum = 0;
    kc_workflow_path path = kc_workflow_path_of(workflow, name);
    FILE *file =
        stat(path.text, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path.text, "rbe") : NULL;
    if (!file)
        return (short_text){""};
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        sum = XXH3_64bits_withSeed(block, length, sum);
    bool failed = ferror(file);
    fclose(file);
    return failed ? (short_text){""} : in_hexadecimal(sum);
}

static bool says(const json_t *value, const char *text)
{
    return *text && json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static uint64_t key_of(const kc_workflow *workflow, const kc_workflow_step *step)
{
    const char *parts[] = {PACKAGE_VERSION, step->name, step->options ? step->options : "",
                           workflow->network.info ? workflow->network.info->digest : ""};
    uint64_t key = KC_SPEC_VERSION;
    for (size_t i = 0; i < KC_COUNT_OF(parts); i++)
        key = XXH3_64bits_withSeed(parts[i], strlen(parts[i]), key);
    return key;
}

/* NULL if there is none that this version can use. */
static json_t *read_record(const kc_workflow *workflow, const char *step)
{
    json_t *record =
        json_load_file(kc_workflow_path_of(workflow, step_file(step, ".json").text).text, 0, NULL);
    if (says(json_object_get(record, "format"), RECORD_FORMAT))
        return record;
    json_decref(record);
    return NULL;
}

/* The step's files, its network included. Returns their number. */
static int list_files(const kc_workflow_step *step, short_text names[KC_WORKFLOW_MOST_FILES + 1])
{
    int count = 0;
    for (; count < KC_WORKFLOW_MOST_FILES && step->files[count].name; count++)
        snprintf(names[count].text, sizeof names[count].text, "%s", step->files[count].name);
    if (step->stage)
        names[count++] = step_file(step->name, ".h5");
    return count;
}

static bool is_finished(const kc_workflow *workflow, const kc_workflow_step *step,
                        const json_t *record, uint64_t key)
{
    short_text names[KC_WORKFLOW_MOST_FILES + 1];
    bool holds = says(json_object_get(record, "key"), in_hexadecimal(key).text) &&
                 json_is_object(json_object_get(record, "facts"));
    for (int i = list_files(step, names) - 1; i >= 0 && holds; i--)
        holds = says(json_object_get(json_object_get(record, "files"), names[i].text),
                     checksum_of(workflow, names[i].text).text);
    return holds;
}

static kc_status protect_inputs(const kc_workflow *workflow, const char *name, kc_error *error)
{
    const char *inputs[] = {workflow->settings.input, workflow->settings.join.path,
                            workflow->settings.results.sets.file.path, workflow->settings.seeds};
    for (size_t i = 0; i < KC_COUNT_OF(inputs); i++)
        if (inputs[i])
            KC_CHECK(kc_output_check_not_input(kc_workflow_path_of(workflow, name).text, inputs[i],
                                               error));
    return KC_OK;
}

static kc_status run_and_record(kc_workflow *workflow, const kc_workflow_step *step, uint64_t key,
                                json_t **record, kc_error *error)
{
    short_text names[KC_WORKFLOW_MOST_FILES + 1];
    int count = list_files(step, names);
    for (int i = 0; i < count; i++)
        KC_CHECK(protect_inputs(workflow, names[i].text, error));
    *record = json_pack("{ss ss s{} s{}}", "format", RECORD_FORMAT, "key", in_hexadecimal(key).text,
                        "files", "facts");
    if (!*record)
        return kc_fail(error, "out of memory");
    KC_CHECK(step->run(workflow,
                       kc_workflow_path_of(workflow, step_file(step->name, ".h5").text).text,
                       json_object_get(*record, "facts"), error));
    for (int i = 0; i < count; i++)
        KC_CHECK(kc_workflow_set_fact(json_object_get(*record, "files"), names[i].text,
                                      json_string(checksum_of(workflow, names[i].text).text),
                                      error));
    kc_output output;
    KC_CHECK(
        kc_workflow_open_output(workflow, step_file(step->name, ".json").text, &output, error));
    json_dumpf(*record, output.stream, JSON_COMPACT);
    fputc('\n', output.stream);
    return kc_output_commit(&output, error);
}

static kc_status take_network(kc_workflow *workflow, const kc_workflow_step *step, kc_error *error)
{
    kc_pass_close(&workflow->network);
    workflow->network_path = kc_workflow_path_of(workflow, step_file(step->name, ".h5").text);
    KC_CHECK(kc_pass_open(&workflow->network, workflow->network_path.text,
                          workflow->settings.resources.threads, error));
    return kc_workflow_append(
        workflow->stages, json_pack("[sI]", step->stage, (json_int_t)workflow->network.info->edges),
        error);
}

kc_status kc_workflow_do(kc_workflow *workflow, const kc_workflow_step *step, kc_error *error)
{
    kc_status status;
    uint64_t key = key_of(workflow, step);
    json_t *record = read_record(workflow, step->name);
    if (is_finished(workflow, step, record, key)) {
        kc_log_info("%s: skipped, as it is already done", step->name);
    } else {
        json_decref(record);
        record = NULL;
        KC_TRY(run_and_record(workflow, step, key, &record, error));
    }
    workflow->all_keys = XXH3_64bits_withSeed(&key, sizeof key, workflow->all_keys);
    KC_TRY(kc_workflow_set_fact(workflow->facts, step->name,
                                json_incref(json_object_get(record, "facts")), error));
    for (int i = 0; i < KC_WORKFLOW_MOST_FILES && step->files[i].name; i++)
        KC_TRY(kc_workflow_append(workflow->files,
                                  json_pack("[ss]", step->files[i].name, step->files[i].content),
                                  error));
    if (step->stage)
        KC_TRY(take_network(workflow, step, error));
cleanup:
    json_decref(record);
    return status;
}

static bool is_in_use(const kc_workflow *workflow, const char *name)
{
    kc_error ignored;
    for (size_t i = 0; i < json_array_size(workflow->files); i++)
        if (says(json_array_get(json_array_get(workflow->files, i), 0), name))
            return true;
    return protect_inputs(workflow, name, &ignored) != KC_OK;
}

static void clear_step(const kc_workflow *workflow, const char *step)
{
    const char *name;
    json_t *sum, *record = read_record(workflow, step);
    if (!record)
        return;
    json_object_foreach(json_object_get(record, "files"), name, sum)
    {
        size_t length = strlen(step);
        bool is_in_own_folder =
            length > 0 && strncmp(name, step, length) == 0 && strrchr(name, '/') == name + length;
        bool is_own = !strchr(name, '/') || is_in_own_folder ||
                      strcmp(name, step_file(step, ".h5").text) == 0;
        if (is_own && !is_in_use(workflow, name) && says(sum, checksum_of(workflow, name).text) &&
            unlink(kc_workflow_path_of(workflow, name).text) == 0)
            kc_log_info("removed %s, which belonged to an earlier run", name);
    }
    unlink(kc_workflow_path_of(workflow, step_file(step, ".json").text).text);
    json_decref(record);
}

void kc_workflow_clear_stale(const kc_workflow *workflow)
{
    DIR *folder = opendir(kc_workflow_path_of(workflow, "steps").text);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        char step[NAME_MAX + 1];
        size_t length = strcspn(entry->d_name, ".");
        snprintf(step, sizeof step, "%.*s", (int)length, entry->d_name);
        if (strcmp(entry->d_name + length, ".json") == 0 && !json_object_get(workflow->facts, step))
            clear_step(workflow, step);
    }
    closedir(folder);
}
