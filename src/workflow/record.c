#include "workflow/record.h"

#include "core/log.h"
#include "workflow/key.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    uint64_t sum = 0;
    return kc_key_of_file(kc_workflow_path_of(workflow, name).text, &sum) ? in_hexadecimal(sum)
                                                                          : (short_text){""};
}

static bool says(const json_t *value, const char *text)
{
    return *text && json_is_string(value) && strcmp(json_string_value(value), text) == 0;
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

json_t *kc_record_read_fact(const char *folder, const char *step, const char *name)
{
    kc_workflow workflow = {.settings = &(kc_workflow_settings){.output = folder}};
    json_t *record = read_record(&workflow, step);
    json_t *fact = json_incref(json_object_get(json_object_get(record, "facts"), name));
    json_decref(record);
    return fact;
}

static bool is_finished(const kc_workflow *workflow, json_t *record, uint64_t key)
{
    const char *name;
    json_t *sum;
    bool holds = says(json_object_get(record, "key"), in_hexadecimal(key).text) &&
                 json_is_object(json_object_get(record, "facts")) &&
                 json_object_size(json_object_get(record, "files")) > 0;
    json_object_foreach (json_object_get(record, "files"), name, sum)
        holds = holds && says(sum, checksum_of(workflow, name).text);
    return holds;
}

/* A file that is replaced gets another number; 0 if there is none. */
static ino_t inode_of(const kc_workflow *workflow, const char *name)
{
    struct stat facts;
    return stat(kc_workflow_path_of(workflow, name).text, &facts) == 0 ? facts.st_ino : 0;
}

static kc_status note_file(const kc_workflow *workflow, json_t *record, const char *name,
                           kc_error *error)
{
    return kc_workflow_set_fact(json_object_get(record, "files"), name,
                                json_string(checksum_of(workflow, name).text), error);
}

static bool is_figure(const char *name)
{
    return strrchr(name, '/') &&
           kc_span_equals((kc_span){name, (size_t)(strrchr(name, '/') - name)}, KC_FIGURES_FOLDER);
}

/* Which figures a step saves depends on what it finds, so those of its last run may be outdated. */
static kc_status run_with_figures(kc_step_call *call, json_t *record, kc_error *error)
{
    kc_status status;
    const kc_workflow *workflow = call->workflow;
    const char *name;
    kc_names figures = {0};
    json_t *sum, *last = read_record(workflow, call->step->name);
    call->figures = &figures;
    KC_TRY(kc_step_run(call, error));
    for (int32_t i = 0; i < figures.count; i++)
        KC_TRY(note_file(workflow, record, kc_names_get(&figures, i), error));
    json_object_foreach (json_object_get(last, "files"), name, sum)
        if (is_figure(name) && !json_object_get(json_object_get(record, "files"), name) &&
            says(sum, checksum_of(workflow, name).text))
            unlink(kc_workflow_path_of(workflow, name).text);
cleanup:
    call->figures = NULL;
    kc_names_free(&figures);
    json_decref(last);
    return status;
}

static kc_status run_and_record(kc_step_call *call, const kc_option_group *groups, json_t *record,
                                kc_error *error)
{
    const kc_workflow *workflow = call->workflow;
    const kc_step *step = call->step;
    ino_t before[KC_STEP_MOST_FILES] = {0}; /* of the files that it may leave unwritten */
    short_text network_name = step_file(step->name, ".h5");
    kc_workflow_path network = kc_workflow_path_of(workflow, network_name.text);
    call->network = step->traits & KC_WRITES_NETWORK ? network.text : NULL;
    call->facts = json_object_get(record, "facts");
    KC_CHECK(kc_steps_protect_inputs(workflow, groups, network.text, error));
    for (int i = 0; i < KC_STEP_MOST_FILES && step->files[i].name; i++)
        if (strchr(step->files[i].name, '/'))
            before[i] = inode_of(workflow, step->files[i].name);
        else
            KC_CHECK(kc_output_open(
                &call->files[i], kc_workflow_path_of(workflow, step->files[i].name).text, error));
    KC_CHECK(run_with_figures(call, record, error));
    for (int i = 0; i < KC_STEP_MOST_FILES && step->files[i].name; i++)
        if (inode_of(workflow, step->files[i].name) != before[i])
            KC_CHECK(note_file(workflow, record, step->files[i].name, error));
    if (call->network)
        KC_CHECK(note_file(workflow, record, network_name.text, error));
    call->network = NULL;
    kc_output output;
    KC_CHECK(kc_output_open(
        &output, kc_workflow_path_of(workflow, step_file(step->name, ".json").text).text, error));
    json_dumpf(record, output.stream, JSON_COMPACT);
    fputc('\n', output.stream);
    return kc_output_commit(&output, error);
}

/* The last network is not kept beside its copy. */
static void restore_network(const kc_workflow *workflow, const kc_step *step, const json_t *record)
{
    short_text name = step_file(step->name, ".h5");
    const json_t *sum = json_object_get(json_object_get(record, "files"), name.text);
    if (sum && inode_of(workflow, name.text) == 0 &&
        says(sum, checksum_of(workflow, "network.h5").text) &&
        link(kc_workflow_path_of(workflow, "network.h5").text,
             kc_workflow_path_of(workflow, name.text).text) != 0)
        kc_log_info("%s: done again, as its file could not be linked: %s", step->name,
                    strerror(errno));
}

kc_status kc_record_do_step(kc_step_call *call, const kc_option_group *groups, kc_error *error)
{
    kc_status status;
    kc_workflow *workflow = call->workflow;
    const kc_step *step = call->step;
    uint64_t key;
    KC_CHECK(kc_key_of_step(call, &key, error));
    json_t *record = read_record(workflow, step->name);
    restore_network(workflow, step, record);
    if (is_finished(workflow, record, key)) {
        kc_log_info("%s: skipped, as it is already done", step->name);
    } else {
        json_decref(record);
        record = json_pack("{ss ss s{} s{}}", "format", RECORD_FORMAT, "key",
                           in_hexadecimal(key).text, "files", "facts");
        KC_TRY(record ? run_and_record(call, groups, record, error)
                      : kc_fail(error, "out of memory"));
    }
    workflow->all_keys = 31 * workflow->all_keys + key;
    call->facts = json_object_get(record, "facts");
    KC_TRY(kc_workflow_set_fact(workflow->facts, step->name, json_incref(call->facts), error));
    for (const kc_step_file *file = step->files;
         file < step->files + KC_STEP_MOST_FILES && file->name; file++)
        if (json_object_get(json_object_get(record, "files"), file->name))
            KC_TRY(kc_workflow_append(workflow->files, json_pack("[ss]", file->name, file->content),
                                      error));
    if (step->traits & KC_WRITES_NETWORK)
        KC_TRY(kc_workflow_take_network(
            workflow, kc_workflow_path_of(workflow, step_file(step->name, ".h5").text).text,
            error));
cleanup:
    json_decref(record);
    return status;
}

static bool is_in_use(const kc_workflow *workflow, const kc_option_group *groups, const char *name)
{
    kc_error ignored;
    for (size_t i = 0; i < json_array_size(workflow->files); i++)
        if (says(json_array_get(json_array_get(workflow->files, i), 0), name))
            return true;
    return kc_steps_protect_inputs(workflow, groups, kc_workflow_path_of(workflow, name).text,
                                   &ignored) != KC_OK;
}

static void clear_step(const kc_workflow *workflow, const kc_option_group *groups, const char *step)
{
    const char *name;
    json_t *sum, *record = read_record(workflow, step);
    if (!record)
        return;
    json_object_foreach (json_object_get(record, "files"), name, sum) {
        size_t length = strlen(step);
        bool is_in_own_folder =
            length > 0 && strncmp(name, step, length) == 0 && strrchr(name, '/') == name + length;
        bool is_own = !strchr(name, '/') || is_in_own_folder ||
                      strcmp(name, step_file(step, ".h5").text) == 0;
        if (is_own && !is_in_use(workflow, groups, name) &&
            says(sum, checksum_of(workflow, name).text) &&
            unlink(kc_workflow_path_of(workflow, name).text) == 0)
            kc_log_info("removed %s, which belonged to an earlier run", name);
    }
    unlink(kc_workflow_path_of(workflow, step_file(step, ".json").text).text);
    json_decref(record);
}

void kc_record_clear_stale(const kc_workflow *workflow, const kc_option_group *groups)
{
    DIR *folder = opendir(kc_workflow_path_of(workflow, "steps").text);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        char step[NAME_MAX + 1];
        size_t length = strcspn(entry->d_name, ".");
        snprintf(step, sizeof step, "%.*s", (int)length, entry->d_name);
        if (strcmp(entry->d_name + length, ".json") == 0 && !json_object_get(workflow->facts, step))
            clear_step(workflow, groups, step);
    }
    closedir(folder);
    if (strcmp(workflow->network.path, workflow->settings->input) != 0)
        unlink(workflow->network.path);
}
