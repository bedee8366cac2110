/* The methods paragraph, and the command that repeats the run. */
#include "config.h"

#include "core/units.h"
#include "core/wording.h"
#include "io/text/escape.h"
#include "workflow/steps.h"

#include <sys/stat.h>
#include <unistd.h>

static void name_file(kc_page *page, const char *role, const char *path)
{
    if (path)
        kc_page_element(page, "span", "%s from %s.", role, kc_workflow_file_name(path));
}

static void describe_inputs(const kc_workflow *workflow, kc_page *page)
{
    static const char *const rules[] = {"renamed", "merged by their mean",
                                        "merged by their maximum", "left out but for the first"};
    const kc_workflow_settings *settings = workflow->settings;
    const kc_dataset *dataset = &workflow->dataset;
    name_file(page,
              json_object_get(workflow->facts, "input") ? "Expression was read"
                                                        : "The network was read",
              settings->input);
    if (settings->read.layer || settings->read.sheet)
        kc_page_element(page, "span", "Its %s %s was used.",
                        settings->read.layer ? "layer" : "sheet",
                        settings->read.layer ? settings->read.layer : settings->read.sheet);
    name_file(page, "The samples' annotations came", settings->join.path);
    name_file(page, "Gene symbols and descriptions came", settings->gene_info);
    if (dataset->repeated_genes > 0)
        kc_page_element(page, "span", "Genes that repeated a name, %s in all, were %s.",
                        kc_units_count(dataset->repeated_genes).text,
                        rules[settings->read.duplicates]);
    if (dataset->repeated_samples > 0)
        kc_page_element(page, "span", "Samples that repeated a name, %s in all, were renamed.",
                        kc_units_count(dataset->repeated_samples).text);
}

/* A row for each run of omissions that have one kind and one reason. */
static void list_omissions(const kc_omissions *all, kc_page *page)
{
    enum { MOST_ROWS = 12 };
    if (all->names.count == 0)
        return;
    kc_page_table(page, "Left out|Why");
    for (int32_t first = 0, end = 0, rows = 0; first < all->names.count; first = end) {
        const kc_omission *item = &all->items[first];
        kc_name_list names = {0};
        bool is_last = ++rows == MOST_ROWS;
        for (;
             end < all->names.count && (is_last || (all->items[end].reason == item->reason &&
                                                    strcmp(all->items[end].what, item->what) == 0));
             end++)
            kc_name_list_add(&names, kc_clean_span(&all->names, end));
        kc_page_cell(
            page, "%s%s%s", kc_wording_count(names.count, is_last ? "other" : item->what).text,
            names.count <= 6 ? ": " : "", names.count <= 6 ? kc_name_list_text(&names) : "");
        kc_page_cell(page, "%s",
                     is_last ? "see left_out.tsv" : kc_names_get(&all->reasons, item->reason));
    }
    kc_page_end_table(page);
}

/* So that a shell reads it back. Bytes that a page cannot show are written in octal. */
static void quote(FILE *stream, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    const char *mark = *word && !word[strspn(word, plain)] ? "" : "'";
    fputs(mark, stream);
    for (size_t length; *word; word += KC_MAX(length, 1))
        if ((length = kc_escape_printable_length(word)) == 0)
            fprintf(stream, "'$'\\%03o''", (unsigned char)*word);
        else if (*word == '\'')
            fputs("'\\''", stream);
        else
            fwrite(word, 1, length, stream);
    fputs(mark, stream);
}

/* The value, if this word names a file or holds its name. */
static const char *path_in(const kc_workflow *workflow, int position)
{
    const char *word = workflow->arguments->argv[position];
    KC_FOR_OPTIONS (group, option, kc_steps_command("network")->groups) {
        if (option->kind != KC_OPTION_INPUT && option->kind != KC_OPTION_OUTPUT)
            continue;
        const char *path = *(const char **)kc_options_field(workflow->settings, group, option);
        if (path == word || (strchr(word, '=') && path == strchr(word, '=') + 1))
            return path;
    }
    return NULL;
}

/* Files get their whole paths, so that it runs from any folder. */
static kc_status print_command(const kc_workflow *workflow, kc_page *page, kc_error *error)
{
    char *text = NULL, folder[PATH_MAX];
    size_t length;
    bool has_pipe = false;
    if (!getcwd(folder, sizeof folder))
        strcpy(folder, ".");
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return kc_fail(error, "out of memory");
    fputs("kincc", stream);
    for (int i = 1; i < workflow->arguments->argc; i++) {
        const char *word = workflow->arguments->argv[i], *path = path_in(workflow, i);
        bool is_stdin = path && strcmp(path, "-") == 0;
        struct stat facts;
        char whole[2 * PATH_MAX + 64];
        has_pipe |= is_stdin || (path && stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode));
        if (path && *path != '/' && !is_stdin) {
            snprintf(whole, sizeof whole, "%.*s%s/%s", (int)(path - word), word, folder, path);
            word = whole;
        }
        fputc(' ', stream);
        quote(stream, word);
    }
    page->is_out_of_memory |= fclose(stream) != 0;
    kc_page_element(page, "pre", "%s", text ? text : "");
    if (has_pipe)
        kc_page_caption(page, "An input came through a pipe, which must be given again.");
    free(text);
    return KC_OK;
}

kc_status kc_section_methods(kc_report *report, kc_error *error)
{
    const kc_workflow *workflow = report->workflow;
    kc_page *page = report->page;
    kc_page_markup(page, "<p>The network was built with kincc " PACKAGE_VERSION ".");
    describe_inputs(workflow, page);
    for (int32_t i = 0; i < workflow->methods.count; i++)
        kc_page_element(page, "span", "%s", kc_names_get(&workflow->methods, i));
    kc_page_markup(page, "</p>");
    list_omissions(&workflow->dataset.omissions, page);
    KC_CHECK(print_command(workflow, page, error));
    kc_page_caption(
        page,
        "The network's digest is %s. The same input, options and version give it on any machine.",
        workflow->network.info->digest);
    return KC_OK;
}
