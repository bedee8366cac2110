/* The samples on their first two principal components. */
#include "workflow/report/figures.h"

#include "core/stats/components.h"

enum { MOST_GENES = 500, MOST_SAMPLES = 1200, MOST_GROUPS = 6, MOST_NAMED = 5 };

/* In standard deviations: about as far as one in ten data sets has a sample by chance. */
#define FAR(samples) ((samples) < 50 ? 2.9 : (samples) < 400 ? 3.4 : 3.9)

typedef struct {
    double mean, variance;
    int32_t gene;
} gene_spread;

typedef struct {
    const kc_matrix *matrix;
    int32_t *by_name;
    int32_t stride, samples, genes; /* that are used */
    gene_spread *spreads;
    int32_t *order;
    kc_component_table table;
    kc_components components;
    double total;   /* of the table's squares */
    double *scores; /* on one component, for all samples in order of name; then scratch */
    kc_canvas_point *points;
} chart;

static int compare_spreads(const void *left, const void *right, void *genes)
{
    const gene_spread *a = left, *b = right;
    if (a->variance != b->variance)
        return a->variance > b->variance ? -1 : 1;
    return strcmp(kc_names_get(genes, a->gene), kc_names_get(genes, b->gene));
}

static float value_at(const chart *self, int32_t gene, int32_t place)
{
    return kc_matrix_row(self->matrix, gene)[self->by_name[place * self->stride]];
}

static void rank_genes(chart *self)
{
    for (int32_t gene = 0; gene < self->matrix->genes.count; gene++) {
        double sum = 0, squares = 0, present = 0;
        for (int32_t s = 0; s < self->samples; s++) {
            double value = value_at(self, gene, s);
            if (!isnan(value))
                sum += value, squares += value * value, present++;
        }
        double mean = sum / fmax(present, 1);
        self->spreads[gene] = (gene_spread){mean, squares - sum * mean, gene};
    }
    qsort_r(self->spreads, (size_t)self->matrix->genes.count, sizeof *self->spreads,
            compare_spreads, (void *)&self->matrix->genes);
}

static kc_status find_components(chart *self, int threads, kc_error *error)
{
    KC_CHECK(kc_names_sort(&self->matrix->samples, &self->by_name, error));
    KC_CHECK(KC_ALLOCATE(self->spreads, self->matrix->genes.count, error));
    KC_CHECK(KC_ALLOCATE(self->order, self->samples, error));
    KC_CHECK(
        KC_ALLOCATE(self->table.values, (self->samples + KC_PRODUCT_ROWS) * self->genes, error));
    rank_genes(self);
    double scale = self->spreads->variance > 0 ? 1 / sqrt(self->spreads->variance) : 0;
    for (int32_t s = 0; s < self->samples; s++) {
        self->order[s] = s;
        for (int32_t g = 0; g < self->genes; g++) {
            double value =
                scale * (value_at(self, self->spreads[g].gene, s) - self->spreads[g].mean);
            self->table.values[s * self->genes + g] = isnan(value) ? 0 : (float)value;
            self->total += isnan(value) ? 0 : value * value;
        }
    }
    self->table = (kc_component_table){self->table.values, self->samples, self->genes, self->order};
    return kc_components_find(&self->components, self->table, threads, error);
}

/* In the matrix's own units. */
static kc_canvas_point point_of(const chart *self, int32_t place)
{
    double scale = sqrt(fmax(self->spreads->variance, 0));
    return (kc_canvas_point){scale * self->components.scores[place][0],
                             scale * self->components.scores[place][1]};
}

/* The annotation with few labels that has the least p on either component; or NULL. */
static const kc_feature *choose_feature(chart *self, const kc_features *features)
{
    const kc_feature *best = NULL;
    double least = INFINITY;
    kc_association found[MOST_GROUPS + 1];
    for (int component = 0; component < 2; component++) {
        for (int32_t s = 0; s < features->samples; s++)
            self->scores[s] =
                s % self->stride ? NAN : self->components.scores[s / self->stride][component];
        for (const kc_feature *each = features->items; each < features->items + features->count;
             each++) {
            if (!each->codes || each->labels.count > MOST_GROUPS)
                continue;
            kc_feature plain = {
                .labels = each->labels, .codes = each->codes, .donors = &(kc_donors){0}};
            kc_association_test(self->scores, features->samples, &plain,
                                self->scores + features->samples, found);
            if (found->log_p < least) {
                least = found->log_p;
                best = each;
            }
        }
    }
    return best;
}

static size_t name_far_samples(const chart *self, kc_plot_note *notes)
{
    size_t count = 0;
    for (int32_t s = 0; s < self->samples && count < MOST_NAMED; s++)
        for (int component = 0; component < 2; component++)
            if (fabsf(self->components.scores[s][component]) >
                FAR(self->samples) * sqrt(self->components.squares[component] / self->samples)) {
                notes[count++] = (kc_plot_note){
                    point_of(self, s),
                    kc_names_get(&self->matrix->samples, self->by_name[s * self->stride])};
                break;
            }
    return count;
}

static kc_status draw(chart *self, kc_report *report, kc_error *error)
{
    const kc_feature *feature = choose_feature(self, &report->workflow->features);
    int32_t labels = feature ? feature->labels.count : 0;
    kc_plot_series series[MOST_GROUPS + 1];
    kc_plot_note notes[MOST_NAMED];
    kc_canvas_point *next = self->points;
    char title[128], axes[2][64];
    for (int32_t group = 0; group <= labels; group++) {
        size_t count = 0;
        for (int32_t s = 0; s < self->samples; s++)
            if (!feature || feature->codes[s * self->stride] == group)
                next[count++] = point_of(self, s);
        series[group] = (kc_plot_series){NULL, kc_plot_group_style(group), next, count};
        if (feature && count > 0)
            series[group].label = group < labels ? kc_names_get(&feature->labels, group) : "None";
        if (feature && group == labels)
            series[group].style = (kc_plot_style){KC_PLOT_GREY, KC_MARKER_CIRCLE, .hollow = true};
        next += count;
    }
    snprintf(title, sizeof title, "The samples%s%.*s", feature ? ", by " : "",
             KC_SHOW(kc_span_of(feature ? feature->name : "")));
    for (int component = 0; component < 2; component++)
        snprintf(axes[component], sizeof axes[component], "Component %d (%.0f%% of variance)",
                 component + 1, 100 * self->components.squares[component] / self->total);
    kc_plot_panel panel = {title,
                           axes[0],
                           axes[1],
                           .series = series,
                           .series_count = (size_t)labels + 1,
                           .notes = notes,
                           .note_count = name_far_samples(self, notes)};
    return kc_page_panel(report->page, "sample-components", 0, &panel, error);
}

kc_status kc_figure_sample_components(kc_report *report, kc_error *error)
{
    kc_status status;
    const kc_matrix *matrix = &report->workflow->dataset.matrix;
    chart self = {matrix, .stride = KC_DIVIDE_UP(matrix->samples.count, MOST_SAMPLES),
                  .genes = KC_MIN(matrix->genes.count, MOST_GENES)};
    self.samples = KC_DIVIDE_UP(matrix->samples.count, self.stride);
    KC_TRY(KC_ALLOCATE(self.scores, 4 * matrix->samples.count, error));
    KC_TRY(KC_ALLOCATE(self.points, self.samples, error));
    KC_TRY(find_components(&self, report->workflow->network.threads, error));
    if (self.total > 0)
        KC_TRY(draw(&self, report, error));
cleanup:
    kc_components_free(&self.components);
    free(self.by_name);
    free(self.spreads);
    free(self.order);
    free(self.table.values);
    free(self.scores);
    free(self.points);
    return status;
}
