/* The expression language, on three events whose answers can be worked out by hand. */
#include "lib/expression/evaluation.h"
#include "tests/unit/check.h"

#include <math.h>

enum { EVENTS = 3 };

#define UNKNOWN NAN
#define VALUES(Type, ...) .values = {(Type[]){__VA_ARGS__}, NULL, sizeof((Type[]){__VA_ARGS__})}

static Schema schema = {2,
                        {{"tracks",
                          5,
                          {{"pt", TYPE_FLOAT32, 1},
                           {"charge", TYPE_INT8, 1},
                           {"vertex", TYPE_INT32, 1},
                           {"hits", TYPE_INT32, ANY_LENGTH},
                           {"pair", TYPE_UINT16, 2}}},
                         {"vertices", 2, {{"z", TYPE_FLOAT32, 1}, {"charge", TYPE_UINT64, 1}}}},
                        NULL};

/* The second event has empty tables, and the third no vertices computed. */
static const Batch batch = {
    &schema,
    EVENTS,
    (uint32_t[]){7, 7, 8},
    (uint32_t[]){1, 2, 3},
    (uint64_t[]){10, 11, UINT64_C(1) << 52},
    (uint8_t[]){0, 0, 3},
    {{&schema.tables[0],
      (int32_t[]){0, 3, 3, 4},
      (uint8_t[]){1, 1, 1},
      {{VALUES(float, 1, 6, 8, 2)},
       {VALUES(int8_t, -1, 1, -1, 1)},
       {VALUES(int32_t, 1, -1, 0, 0)},
       {VALUES(int32_t, 4, 5, 6, 7, 8, 9), .offsets = {(int32_t[]){0, 3, 3, 5, 6}, NULL, 0}},
       {VALUES(uint16_t, 1, 2, 3, 4, 5, 6, 7, 65535)}}},
     {&schema.tables[1],
      (int32_t[]){0, 2, 2, 2},
      (uint8_t[]){1, 1, 0},
      {{VALUES(float, -2, 0.5f)}, {VALUES(uint64_t, 5, UINT64_C(1) << 63)}}}}};

static const struct {
    const char *text;
    double value;
} constants[] = {
    {"1 + 2 * 3 - 4 / 8", 6.5},
    {"10 - 3 - 2", 5},
    {"-2 ^ 2", -4},
    {"2 ** 3 ^ 2", 512},
    {"2 ^ -1 * 4", 2},
    {"-7 % 4 + .5e1 + 0x10", 18},
    {"1 < 2 <= 2", 1},
    {"3 > 2 > 1", 1},
    {"1 < 5 < 3", 0},
    {"(3 > 2) > 1", 0},
    {"!3 > 5", 1},
    {"1 or 1 AND 0", 1},
    {"not 0 && 0", 0},
    {"(1 == 1) + (1 != 1) + (2 >= 2) + (-5 || 0)", 3},
    {"abs(-2) + floor(-1.5) + round(2.6) + sqrt(9) + hypot(3, 4)", 11},
    {"log(exp(2)) + log10(1000) + pow(2, 3)", 13},
    {"sin(pi / 6) + cos(pi / 3) + tan(pi / 4) + atan2(1, 0) / pi", 2.5},
    {"cosh(1) ^ 2 - sinh(1) ^ 2 + asinh(sinh(2))", 3},
    {"min(2, 3) + 10 * max(2, 3)", 32},
    {"delta_phi(3, -3)", 6 - 2 * M_PI},
    {"bits(0xabc, 4, 4)", 11},
    {"bits(-1, 0, 4)", UNKNOWN},
    {"if(true, 2, 3) + if(false, 20, 30)", 32},
    {"if(0, 1)", UNKNOWN},
    {"0 / 0 != 1", UNKNOWN},
    {"!(0 / 0)", UNKNOWN},
    {"(0 / 0) ^ 0", UNKNOWN},
    {"max(0 / 0, 1)", UNKNOWN},
    {"0 / 0 && 0", 0},
    {"0 / 0 && 1", UNKNOWN},
    {"0 / 0 || 1", 1},
    {"0 || 0 / 0", UNKNOWN},
    {"known(0 / 0) + 2 * known(1 / 0)", 2},
};

static const struct {
    const char *text;
    double values[EVENTS];
} summaries[] = {
    {"100 * run + 10 * lumi + status", {710, 720, 833}},
    {"(event + 1) % 2", {1, 0, 1}},
    {"count(tracks)", {3, 0, 1}},
    {"COUNT(Tracks, PT > 5)", {2, 0, 0}},
    {"count(vertices)", {2, 0, UNKNOWN}},
    {"any(vertices)", {1, 0, UNKNOWN}},
    {"any(tracks, charge < 0)", {1, 0, 0}},
    {"all(tracks, pt > 1)", {0, 1, 1}},
    {"sum(tracks, pt * charge)", {-3, 0, 2}},
    {"sum(tracks, pt, charge < 0)", {9, 0, 0}},
    {"mean(tracks.pt)", {5, UNKNOWN, 2}},
    {"max(pt)", {8, -INFINITY, 2}},
    {"min(tracks, pt, pt > 1)", {6, INFINITY, 2}},
    {"max(vertices, charge)", {0x1p63, -INFINITY, UNKNOWN}},
    {"sum(tracks, max(pt, 5))", {19, 0, 5}},
    {"count(tracks, pt > mean(tracks, pt))", {2, 0, 0}},
    {"sum(tracks, index + lumi)", {6, 0, 3}},
    {"vertices[0].z", {-2, UNKNOWN, UNKNOWN}},
    {"tracks[count(tracks) - 1].pair[1]", {6, UNKNOWN, 65535}},
    {"tracks[0.5].pt", {UNKNOWN, UNKNOWN, UNKNOWN}},
    {"sum(tracks, pt * vertices[vertex].z)", {-15.5, 0, 0}},
    {"sum(tracks, size(hits) + 10 * count(hits))", {55, 0, 11}},
    {"size(tracks[2].hits)", {2, UNKNOWN, UNKNOWN}},
    {"sum(tracks, hits[1])", {13, 0, 0}},
    {"count(tracks, hard) + total", {17, 0, 2}},
};

static const struct {
    const char *text, *message;
    Status status;
} mistakes[] = {
    {"1 +", "column 4: expected a value, but the text ends", STATUS_USAGE},
    {"(1", "expected )", STATUS_USAGE},
    {"run = 1", "equality is written ==", STATUS_USAGE},
    {"1 & 2", "write &&", STATUS_USAGE},
    {"5GeV", "not '5GeV'", STATUS_USAGE},
    {"sine(1)", "no function sine", STATUS_USAGE},
    {"abs(1, 2)", "abs takes 1 argument", STATUS_USAGE},
    {"pt > 5", "within any(tracks, ...)", STATUS_USAGE},
    {"tracks > 5", "write count(tracks)", STATUS_USAGE},
    {"sum(tracks)", "write sum(TABLE, VALUE)", STATUS_USAGE},
    {"count(tracks, 1, 2)", "write count(TABLE, CONDITION)", STATUS_USAGE},
    {"max(charge)", "write tracks.charge or vertices.charge", STATUS_USAGE},
    {"max(pt + z)", "z is a column of vertices, but", STATUS_USAGE},
    {"sum(tracks, vertices.z)", "as in vertices[0].z", STATUS_USAGE},
    {"sum(tracks, hits)", "hits is a list", STATUS_USAGE},
    {"sum(tracks, pt[0])", "pt is not a list", STATUS_USAGE},
    {"loop", "depends on itself", STATUS_USAGE},
    {"sum(tracks, mass)", "no column mass (it has pt, charge", STATUS_BAD_INPUT},
    {"count(hits)", "--keep hits", STATUS_BAD_INPUT},
    {"count(trakcs)", "trakcs is not defined", STATUS_BAD_INPUT},
};

static Pool pool;
static Definitions definitions;
static Plan plan;

static void define(const char *lets) {
    const Script *script;
    definitions = (Definitions){0};
    REQUIRE(script_from_text(lets, &pool, &script) == STATUS_OK);
    REQUIRE(read_statements(&(StatementReader){&definitions, &pool, NULL, NULL}, script) ==
            STATUS_OK);
}

static Status compile(const char *text, int *result) {
    const Term *term;
    TRY(plan_open(&plan, &schema, &definitions, &pool));
    TRY(parse_text(text, &pool, &term));
    return plan_term(&plan, term, NULL, result);
}

static void check_values(const char *text, const double expected[EVENTS]) {
    Evaluation evaluation;
    int result;
    REQUIRE(compile(text, &result) == STATUS_OK);
    REQUIRE(evaluation_start(&evaluation, &plan, &batch, &pool) == STATUS_OK);
    for (int event = 0; event < EVENTS; event++) {
        double value = evaluate(&evaluation, result)[event];
        if (!CHECK(value == expected[event] || fabs(value - expected[event]) < 1e-12 ||
                   (isnan(value) && isnan(expected[event]))))
            fprintf(stderr, "  %s is %g in event %d\n", text, value, event);
    }
}

static void check_limits(void) {
    enum { LONG_TEXT = 100000 };
    static char text[LONG_TEXT];
    int result;
    memset(text, '(', LONG_TEXT - 1);
    CHECK_FAILS(compile(text, &result), STATUS_USAGE, "nested more than");
    for (int i = 0; i < LONG_TEXT - 1; i++)
        text[i] = i % 2 ? '+' : '1';
    CHECK_FAILS(compile(text, &result), STATUS_USAGE, "nested more than");

    char *end = stpcpy(text, "let x0 = 1\n");
    for (int i = 1; i <= 60; i++)
        end += sprintf(end, "let x%d = x%d + x%d\n", i, i - 1, i - 1);
    define(text);
    CHECK_FAILS(compile("x60", &result), STATUS_USAGE, "written out");
}

int main(void) {
    int result;
    pool = pool_on(heap_memory);
    define("let hard = pt > cut; let cut = 5 # GeV\nlet total =\n sum(tracks, pt)");
    for (int i = 0; i < COUNT_OF(constants); i++) {
        double value = constants[i].value;
        check_values(constants[i].text, (double[]){value, value, value});
    }
    for (int i = 0; i < COUNT_OF(summaries); i++)
        check_values(summaries[i].text, summaries[i].values);

    CHECK(compile("sum(tracks, pt) + sum(tracks.pt)", &result) == STATUS_OK && plan.count == 3);

    define("let loop = 1 + loop");
    for (int i = 0; i < COUNT_OF(mistakes); i++)
        CHECK_FAILS(compile(mistakes[i].text, &result), mistakes[i].status, mistakes[i].message);
    define("let z = 1");
    CHECK_FAILS(compile("sum(vertices, z)", &result), STATUS_USAGE, "rename the let");
    check_limits();
    pool_close(&pool);
    return checks_result();
}
