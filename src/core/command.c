#include "core/command.h"

#include "core/launcher.h"
#include "core/memory.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 80, HELP_COLUMN = 26 };

/* Prints words from `column` on, going back to `indent` on each new line. Returns the column. */
static int print_wrapped(const char *text, int column, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = printf("\n\n%*s", indent, "") - 2;
        text += *text != '\0';
    }
    return column;
}

static void print_option(const kc_option *option)
{
    int column = printf("  --%s", option->name);
    if (option->kind == KC_OPTION_CHOICE)
        for (int i = 0; option->choices[i]; i++)
            column += printf("%c%s", i ? '|' : ' ', option->choices[i]);
    else if (option->kind == KC_OPTION_BOOL)
        column += printf(" true|false");
    else if (option->kind != KC_OPTION_SWITCH)
        column += printf(" %s", option->placeholder);
    if (column + 2 > HELP_COLUMN)
        column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");
    column = print_wrapped(option->help, HELP_COLUMN, HELP_COLUMN);
    if (option->initial) {
        char note[128];
        snprintf(note, sizeof note, "(default: %s)", option->initial);
        print_wrapped(note, column, HELP_COLUMN);
    }
    putchar('\n');
}

static void print_help(const kc_command *command)
{
    printf("Usage: kincc %s %s\n\n", command->name, command->synopsis);
    print_wrapped(command->description, 0, 0);
    putchar('\n');
    const char *title = "";
    KC_FOR_OPTIONS (group, option, command->groups) {
        if (!group->title)
            continue;
        if (strcmp(group->title, title) != 0)
            printf("\n%s:\n", title = group->title);
        print_option(option);
    }
    printf("\nSee also: man kincc-%s\n", command->name);
}

static bool asks_for_help(int argc, char **argv)
{
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}

bool kc_command_is_worker_rank(void)
{
    return kc_launcher_find().rank > 0;
}

static kc_status parse(const kc_command *command, int argc, char **argv, void *settings,
                       kc_arguments *arguments, kc_error *error)
{
    KC_CHECK(kc_options_parse(command->groups, argc, argv, settings, arguments, error));
    if (arguments->operand_count > command->max_operands)
        return kc_fail_usage(error, "unexpected argument '%s'",
                             arguments->operands[command->max_operands]);
    if (arguments->operand_count < command->min_operands)
        return kc_fail_usage(error, "an argument is missing");
    return KC_OK;
}

kc_status kc_command_run(const kc_command *command, int argc, char **argv, kc_error *error)
{
    if (kc_command_is_worker_rank() && !command->on_every_rank && !command->parses_itself)
        return KC_OK;
    if (asks_for_help(argc, argv)) {
        if (!kc_command_is_worker_rank())
            print_help(command);
        return KC_OK;
    }
    kc_arguments arguments = {.argc = argc, .argv = argv};
    void *settings = kc_memory_zeroed(1, command->settings_size, error);
    if (!settings)
        return KC_FAILED;
    kc_status status =
        command->parses_itself ? KC_OK : parse(command, argc, argv, settings, &arguments, error);
    arguments.context = command->context;
    if (status == KC_OK)
        status = command->run(settings, &arguments, error);
    else if (status == KC_USAGE)
        kc_error_set(error, "%s\nUsage: kincc %s %s\nSee kincc %s --help", error->message,
                     command->name, command->synopsis, command->name);
    free(arguments.operands);
    free(settings);
    return status;
}
