#include "cli/options.h"

#include <assert.h>
#include <getopt.h>
#include <libdeflate.h>

#include "cli/spelling.h"

enum { MOST_OPTIONS = 256, LONGEST_NAME = 40, FIRST_LONG_CODE = 256, HELP_COLUMN = 32 };

/* The tables as getopt_long wants them. */
struct grammar {
    const struct setting *settings[MOST_OPTIONS]; /* for each long option */
    const struct setting *letters[128];
    struct option options[MOST_OPTIONS + 1];
    char names[MOST_OPTIONS][LONGEST_NAME];
    char short_options[2 * 128];
    int n_options;
};

static bool is_last(const struct setting *setting)
{
    return !setting->letter && !setting->name;
}

static void add_setting(struct grammar *grammar, const struct setting *setting)
{
    if (setting->letter && !grammar->letters[(int)setting->letter]) {
        char *end = strchr(grammar->short_options, '\0');
        grammar->letters[(int)setting->letter] = setting;
        end[0] = setting->letter;
        end[1] = setting->value ? ':' : '\0';
    }
    for (const char *name = setting->name; name && *name;) {
        assert(grammar->n_options < MOST_OPTIONS);
        int i = grammar->n_options++, length = (int)strcspn(name, "|");
        snprintf(grammar->names[i], LONGEST_NAME, "%.*s", length, name);
        grammar->settings[i] = setting;
        grammar->options[i] =
            (struct option){grammar->names[i], setting->value != NULL, NULL, FIRST_LONG_CODE + i};
        name += length + (name[length] == '|');
    }
}

static void spell(const struct grammar *grammar, int code, char spelling[LONGEST_NAME + 2])
{
    if (code >= FIRST_LONG_CODE)
        snprintf(spelling, LONGEST_NAME + 2, "--%s", grammar->names[code - FIRST_LONG_CODE]);
    else
        snprintf(spelling, LONGEST_NAME + 2, "-%c", code);
}

static int refuse_long_option(const struct grammar *grammar, const char *word, struct error *error)
{
    struct guess guess = {word + 2, strcspn(word + 2, "=")};
    const char *begun[2] = {NULL, NULL};
    int length = (int)guess.length, n_begun = 0;
    for (int i = 0; i < grammar->n_options; i++) {
        if (strncmp(grammar->names[i], guess.word, guess.length) == 0 && n_begun++ < 2)
            begun[n_begun - 1] = grammar->names[i];
        if (grammar->settings[i]->parse)
            consider_name(&guess, grammar->names[i]);
    }
    if (n_begun > 1)
        return fail(error, "option --%.*s is ambiguous: it begins --%s, --%s%s", length, guess.word,
                    begun[0], begun[1], n_begun > 2 ? " and more" : "");
    if (guess.best)
        return fail(error, "unknown option --%.*s; did you mean --%s?", length, guess.word,
                    guess.best);
    return fail(error, "unknown option --%.*s", length, guess.word);
}

/* Shards must agree in what decides records and counts. Paths may differ between machines. */
static uint32_t digest_option(const struct setting *setting, const char *value)
{
    static const char free_names[] = "|shard|threads|device|gpu-memory|batch-size|memory|temp-dir|"
                                     "verbose|quiet|gate|gate-status|";
    char key[LONGEST_NAME + 3];
    snprintf(key, sizeof key, "|%s|", setting->name ? setting->name : (char[]){setting->letter, 0});
    if (strstr(free_names, key))
        return 0;
    bool is_path = !value || strstr("FILE FASTA BED PREFIX", setting->value);
    return libdeflate_crc32(libdeflate_crc32(0, key, strlen(key)), is_path ? "" : value,
                            is_path ? 0 : strlen(value));
}

static int apply_option(const struct grammar *grammar, int code, const char *word,
                        struct request *request, struct error *error)
{
    char spelling[LONGEST_NAME + 2];
    spell(grammar, code == '?' || code == ':' ? optopt : code, spelling);
    if (code == ':')
        return fail(error, "%s needs a value", spelling);
    if (code == '?' && optopt >= FIRST_LONG_CODE)
        return fail(error, "%s takes no value", spelling);
    if (code == '?')
        return optopt ? fail(error, "unknown option %s", spelling)
                      : refuse_long_option(grammar, word, error);
    const struct setting *setting = code >= FIRST_LONG_CODE
                                        ? grammar->settings[code - FIRST_LONG_CODE]
                                        : grammar->letters[code];
    struct error cause;
    if (!setting->parse)
        return fail(error, "%s is not supported%s%s", spelling, setting->help ? ": " : "",
                    setting->help ? setting->help : "");
    if (setting->parse(optarg, (char *)request + setting->offset, &cause))
        return fail(error, "%s %s: %s", spelling, optarg, cause.message);
    request->plan.reports.options_digest += digest_option(setting, setting->value ? optarg : NULL);
    if (setting->rule)
        request->plan.recipe.rules.active |= RULE_BIT(setting->rule);
    return 0;
}

int parse_command_line(const struct command *command, int argc, char **argv,
                       struct request *request, struct error *error)
{
    struct grammar grammar = {.short_options = ":"};
    for (const struct setting *const *table = command->tables; *table; table++)
        for (const struct setting *setting = *table; !is_last(setting); setting++)
            add_setting(&grammar, setting);
    for (int code;
         (code = getopt_long(argc, argv, grammar.short_options, grammar.options, NULL)) >= 0;)
        if (apply_option(&grammar, code, argv[optind - 1], request, error))
            return -1;
    return request->help ? 0 : command->finish(request, argc - optind, argv + optind, error);
}

static void print_setting(FILE *out, const struct setting *setting)
{
    int width = setting->letter
                    ? fprintf(out, "  -%c%s", setting->letter, setting->name ? ", " : "")
                    : fprintf(out, "      ");
    if (setting->name)
        width += fprintf(out, "--%.*s", (int)strcspn(setting->name, "|"), setting->name);
    if (setting->value)
        width += fprintf(out, " %s", setting->value);
    if (width >= HELP_COLUMN - 1)
        width = fprintf(out, "\n") - 1;
    fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", setting->help);
}

void print_help(FILE *out, const struct command *command)
{
    fprintf(out, "Usage: bamsift %s [options] %s\n%s.\n", command->name, command->arguments,
            command->summary);
    for (const struct setting *const *table = command->tables; *table; table++) {
        bool begun = false;
        for (const struct setting *setting = *table; !is_last(setting); setting++) {
            if (!setting->parse || !setting->help)
                continue;
            fputs(begun ? "" : "\n", out);
            print_setting(out, setting);
            begun = true;
        }
    }
    fprintf(out, "\nSee 'man bamsift-%s' for more.\n", command->name);
}
