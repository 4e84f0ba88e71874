/* The same table saved in many ways reads alike, and each fault names its line. */
#include "lib/core/text_table.h"
#include "tests/unit/check.h"

#include <math.h>

static const TextColumn columns[] = {{"id", CELL_WHOLE, 0, 100, false},
                                     {"gain", CELL_REAL, -1e30, 1e30, false},
                                     {"noise", CELL_REAL, 0, 10, true},
                                     {"note", CELL_TEXT, 0, 0, true}};

enum { SEEN_SIZE = 256 };

static Status print_row(void *seen, const TextRow *row) {
    size_t used = strlen(seen);
    snprintf((char *)seen + used, SEEN_SIZE - used, "%g %.17g %g %s|", row->numbers[0],
             row->numbers[1], row->numbers[2], row->texts[3] ? row->texts[3] : "-");
    return row->numbers[0] == 13 ? fail(STATUS_BAD_INPUT, "unlucky") : STATUS_OK;
}

static char seen[SEEN_SIZE];

static Status read_text(const char *text, bool headless) {
    seen[0] = 0;
    TextLayout layout = {columns, COUNT_OF(columns), headless, print_row};
    return read_text_table("t.csv", text, strlen(text), &layout, seen);
}

static bool reads_as_usual(const char *text, bool headless) {
    return read_text(text, headless) == STATUS_OK &&
           strcmp(seen, "1 -0.10000000000000001 2 x|7 2500 nan -|") == 0;
}

int main(void) {
    CHECK(reads_as_usual("id,gain,noise,note\n1,-0.1,2,x\n7,2.5e3,,\n", false));
    CHECK(reads_as_usual("\xEF\xBB\xBFID;Note;Gain;other;Noise\r\n1;x;-.1;a;2\r\n7;;2500", false));
    CHECK(reads_as_usual("Gains, 2024\n\nid\tgain\tnoise\tnote\n1\t-0.1\t2\tx\n\t\n7\t2500\n", 0));
    CHECK(reads_as_usual("# id;\r\"id\", gain ,noise,note,\r1.0,\"-0.1\",2,x,\r,,\r7,+2500\r", 0));
    CHECK(reads_as_usual("# 4 columns, no header\n  1  -0.1 2 x \n\n7 2500\n", true));

    CHECK_FAILS(read_text("", false), STATUS_BAD_INPUT, "no header row that names the column id");
    CHECK_FAILS(read_text("id,noise\n", false), STATUS_BAD_INPUT, "line 1: the header has no");
    CHECK_FAILS(read_text("id,gain,Gain\n", false), STATUS_BAD_INPUT, "names gain twice");
    CHECK_FAILS(read_text("id;gain\r\n\r\n1;2,5\r\n", false), STATUS_BAD_INPUT,
                "t.csv, line 3: gain is '2,5'");
    CHECK_FAILS(read_text("id,gain\n1,2,5\n", false), STATUS_BAD_INPUT, "beyond the table's 2");
    CHECK_FAILS(read_text("id,gain\n1,nan\n", false), STATUS_BAD_INPUT, "write a number");
    CHECK_FAILS(read_text("id,gain\n#DIV/0!,1\n", false), STATUS_BAD_INPUT, "id is '#DIV/0!'");
    CHECK_FAILS(read_text("id,gain\n1.5,1\n", false), STATUS_BAD_INPUT, "a whole number");
    CHECK_FAILS(read_text("id,gain\n101,1\n", false), STATUS_BAD_INPUT, "outside 0 to 100");
    CHECK_FAILS(read_text("id,gain\n1,1\n2", false), STATUS_BAD_INPUT, "line 3: the row has no");
    CHECK_FAILS(read_text("id,gain\n1,1\n13,1\n2,2\n", false), STATUS_BAD_INPUT, "line 3: unlucky");
    return checks_result();
}
