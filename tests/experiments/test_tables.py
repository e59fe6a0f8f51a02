import numpy as np
import pytest

from rsvm_sym.errors import DataError, LimitError
from rsvm_sym.experiments.tables import ReadOptions, read_table, text

CLEAN = """\
width,mass,colour,label
1.5,1200.25,rosé,yes
-2.25,3,blue,no
0.5,,rosé,no
4,17.5,blue,yes
8,2,blue,no
"""
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
COMMAS = SEMICOLONS.replace(".", ",")
ARFF = """\
% A comment
@RELATION\tsample
@attribute width integer [-3,8]
@attribute 'mass'\tREAL
@attribute colour { rosé, blue}\t
@attribute label {yes,no} % the class
@DATA
""" + BODY.replace(",,", ",?,")


@pytest.fixture
def read(tmp_path):
    def read(content, target="label", positive="yes", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, target, positive, ReadOptions(**options))

    return read


def assert_clean(table):
    width, mass, colour = (column.tolist() for _, column in table.features.items())
    assert width == [1.5, -2.25, 0.5, 4, 8]
    np.testing.assert_array_equal(mass, [1200.25, 3, np.nan, 17.5, 2])
    assert colour == ["rosé", "blue", "rosé", "blue", "blue"]
    assert table.y.tolist() == [True, False, False, True, False]


SAME = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",,", ",?,").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "decimal commas": COMMAS,
    "quoted decimal commas": "".join(
        '"' + line.replace(";", '","') + '"\n' for line in COMMAS.splitlines()
    ),
    "thousands points": COMMAS.replace("1200", "1.200"),
    "thousands spaces": COMMAS.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountants' minus": CLEAN.replace("-2.25", "(2.25)"),
    "exponent": CLEAN.replace("17.5", "1.75E+01"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Survey of 2024, spring\n\n" + CLEAN,
    "padded title": "Survey,,,\n,,,\n" + CLEAN,
    "title that names the target": "Target:,label\n" + CLEAN,
    "group names": "size,,other,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "units": f"{HEADER}\ncm,kg,,\n{BODY}",
    "totals": CLEAN + "11.75,1222.75,,Total\n",
    "footer": CLEAN + "Exported by the survey office\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "repeated header": CLEAN.replace("4,17.5", f"{HEADER}\n4,17.5"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "constant remark": CLEAN.replace("\n", ",checked\n").replace("checked", "remark", 1),
    "letter case": CLEAN.replace("label", "LABEL").replace("2,blue,no", "2,Blue,NO."),
    "separate accent": CLEAN.replace(",,rosé", ",,rose\u0301"),
    "n/a": CLEAN.replace(",,", ",N/A,"),
    "unlabelled row": CLEAN + "1,1,blue,?\n",
    "pandas index": f",{HEADER}\n" + "".join(f"{n},{r}\n" for n, r in enumerate(BODY.split())),
    "R row names": f"{HEADER}\n" + "".join(f"{n},{r}\n" for n, r in enumerate(BODY.split(), 1)),
    "numpy header": "# " + CLEAN,
    "numpy header and spaces": "# made today\n# " + CLEAN.replace(",,", ",nan,").replace(",", " "),
    "R rows that were filtered": f"{HEADER}\n"
    + "".join(f'"{n * n + 2}",{r}\n' for n, r in enumerate(BODY.split())),
    "Weka's quotes": CLEAN.replace("blue", "'blue'").replace("rosé", "'rosé'"),
    "summaries": CLEAN + "11.75,1222.75,,Total\n2.35,305.7,,Average\n",
    "rule of dashes": f"{HEADER}\n---,---,---,---\n{BODY}",
    "row commented out": CLEAN + "# 3,4,blue,yes\n",
    "glued unit": HEADER + "\n" + "".join(r.replace(",", "kg/m2,", 1) + "\n" for r in BODY.split()),
    "currency code": HEADER + "\n" + "".join(f"USD {row}\n" for row in BODY.split()),
    "arff with weights": ARFF.replace("no\n", "no,{2} % checked\n").replace("yes\n", "yes,\n"),
    "arff with spaces": ARFF.replace("4,17.5,blue,yes", "4 17.5\tblue yes"),
    "arff": ARFF,
    "arff from windows": ("\ufeff" + ARFF.replace("\n", "\r\n")),
}


@pytest.mark.parametrize("name", SAME)
def test_reads_like_the_clean_file(read, name):
    assert_clean(read(SAME[name]))


@pytest.mark.parametrize(
    "content", [BODY, CLEAN, "A title\n" + BODY, COMMAS.split("\n", 1)[1], "A title,,,\n" + CLEAN]
)
@pytest.mark.parametrize("target", ["last", "4"])
def test_target_by_position_with_or_without_a_header(read, content, target):
    assert_clean(read(content, target))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no data rows"),
        (BODY, "no column 'label'"),
        (b"PK\x03\x04rest", "Excel"),
        (
            CLEAN.replace("label", "класс").encode("cp1251", "ignore"),
            "no column 'label'.*--encoding",
        ),
        ("+1 1:0.5 3:2\n-1 2:1e-3\n", "libsvm"),
        (CLEAN.replace("17.5", "about 17"), "line 5, column 'mass': 'about 17'"),
        (CLEAN.replace("17.5", "#DIV/0!"), "line 5.*--missing"),
        (CLEAN.replace("17.5", "10²"), "line 5.*not a number"),
        (CLEAN.replace("17.5", "inf"), "line 5.*infinite"),
        (CLEAN.replace("17.5", "1e999"), "line 5.*infinite"),
        (CLEAN.replace("17.5", "17.5%"), "line 5.*has a unit"),
        (CLEAN.replace("17.5", "17,5"), "line 5 has 5 field"),
        (CLEAN.replace("17.5,", ""), "line 5 has 3 field"),
        (CLEAN.replace("3,blue", '3,"blue'), "line 3.*unclosed quote"),
        (SEMICOLONS.replace("17.5", "17,5"), "line 5.*decimal comma"),
        ("x;label\n1,234;yes\n2,500;no\n", "could be 1.234 or 1234|could be 1234 or 1.234"),
        ("x;label\n1.234;yes\n17;no\n", "--decimal"),
        (CLEAN.replace("yes", "oui"), "no row has the label 'yes'.*'oui'"),
        (CLEAN.replace("no", "yes"), "every row"),
        (CLEAN.replace("colour", "label"), "columns 3 and 4"),
        ("x,label\n1,yes\n1,no\n", "nothing to learn"),
        (ARFF.replace("3,blue", "3,50%"), "line 9.*not among"),
        (ARFF.replace("@DATA", ""), "no @data"),
    ],
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    grouped = "x;label\n1,234;yes\n2,500;no\n"
    assert read(grouped, decimal=",").features.x.tolist() == [1.234, 2.5]
    assert read(grouped, decimal=".").features.x.tolist() == [1234, 2500]
    assert_clean(read(CLEAN.replace(",,", ",-999,"), missing=["-999"]))
    assert_clean(read(CLEAN.replace(",,", ",-999.0,"), missing=["-999"]))
    assert_clean(read(CLEAN.replace(",", ":"), separator=":"))
    assert_clean(read(CLEAN.encode("cp850"), encoding="cp850"))
    assert list(read(CLEAN, ignore=["MASS", "1"]).features) == ["colour"]
    assert read(CLEAN, nominal=["width"]).features.width.tolist()[:2] == ["1.5", "-2.25"]
    numbered = "0,1,2,3\n" + BODY
    with pytest.raises(DataError, match="--header or --no-header"):
        read(numbered, "last")
    assert_clean(read(numbered, "last", header=True))


def test_another_column_settles_the_decimal_mark(read):
    table = read("x;z;label\n1.234;0,5;yes\n2.500;1,25;no\n")
    assert table.features.to_numpy().tolist() == [[1234, 0.5], [2500, 1.25]]


def test_a_numeric_label_matches_in_any_spelling(read):
    assert read("x,label\n1,1.0\n5,0\n2,+1\n4,-1\n", positive="1").y.tolist() == [1, 0, 1, 0]


def test_labels_that_an_arff_file_declares_stay_apart(read):
    header = "@relation r\n@attribute x {a,A}\n@attribute label {yes,Yes,NA}\n@data\n"
    table = read(header + "a,yes\nA,Yes\nA,NA\n", positive="Yes")
    assert table.features.x.tolist() == ["a", "A", "A"]
    assert table.y.tolist() == [False, True, False]


@pytest.mark.parametrize("target", ["label", "last"])
def test_another_separator_inside_values_does_not_split_them(read, target):
    table = read("x,tags,label\n" + "5,a|b,yes\n2,c|d,no\n" * 20, target)
    assert table.features.iloc[:2].to_numpy().tolist() == [[5, "a|b"], [2, "c|d"]]


def test_a_lone_positive_is_not_taken_for_units_or_totals(read):
    assert read("x,k,label\n?,u,yes\n2,u,no\n3,v,no\n").y.tolist() == [True, False, False]
    assert read("x,k,label\n1,u,no\n5,u,no\n3,mean,yes\n").y.tolist() == [False, False, True]


def test_sparse_arff(read):
    header = "@relation r\n@attribute x real\n@attribute label {no,yes}\n@data\n"
    table = read(header + "{0 2.5, 1 yes}\n{}\n")
    assert (table.features.x.tolist(), table.y.tolist()) == ([2.5, 0], [True, False])


def test_column_kinds_are_reported(read):
    doors, labels = ["2", "4", "5more"] * 4, ["yes", "no"] * 6
    rows = [f"P{n},2024-01-{n % 3 + 1:02},{doors[n]},{n * n} kg,,{labels[n]}" for n in range(12)]
    table = read("\n".join(["name,day,doors,mass,remark,label", *rows]))
    assert table.features.mass.tolist() == [n * n for n in range(12)]
    assert "nominal columns (1): 'doors'" in table.describe()
    assert "positive class: yes (6)" in table.describe()
    for part in ("'name': it holds names", "'day': it holds dates", "'remark': it has no", "'kg'"):
        assert any(part in note for note in table.notes)


def test_limits(read, monkeypatch):
    with pytest.raises(LimitError, match="501 categories"):
        read("x,label\n" + "".join(f"c{n},yes\nc{n},no\n" for n in range(501)))
    monkeypatch.setattr(text, "LARGEST_FILE", 50)
    with pytest.raises(LimitError, match="larger than the limit"):
        read(CLEAN)


@pytest.mark.parametrize(("no", "yes"), [("None", "Severe"), ("-", "+"), ("", "x")])
@pytest.mark.parametrize("nominal", [[], ["sign"]])
def test_two_levels_are_not_taken_for_missing(read, no, yes, nominal):
    table = read("x,sign,label\n" + f"1,{yes},yes\n3,{no},no\n" * 3, nominal=nominal)
    assert (table.features.sign == yes).tolist() == table.y.tolist()
    assert table.features.sign.notna().all()


@pytest.mark.parametrize(
    ("values", "note"),
    [
        (["5 Jan 2024", "17 Feb 2024", "1 Mar 2023"], "dates"),
        (["2024/1/5", "2024/2/17", "2023/3/1"], "dates"),
        (["5 kg", "12 lb", "7 kg"], "not numbers in one unit"),
        (["AA", "Aa", "bb"], "--nominal keeps them apart"),
        (["NA", "EU", "AS"], "'NA' means missing"),
    ],
)
def test_no_guess_is_silent_and_an_option_wins(read, values, note):
    rows = "".join(f"{k * k},{values[k % 3]},{['yes', 'no'][k % 2]}\n" for k in range(6))
    assert any(note in text for text in read("x,v,label\n" + rows).notes)
    assert read("x,v,label\n" + rows, nominal=["v"]).features.v.tolist() == values * 2


def test_a_quoted_value_may_hold_separators_and_a_line_break(read):
    table = read(CLEAN.replace("3,blue", '3,"a, b, c, d\ne, f, g, h"'))
    assert table.features.colour.tolist()[1] == "a, b, c, d e, f, g, h"


def test_a_header_of_numpy_or_r_is_found_with_no_name_to_look_for(read):
    for top, name in (("# ", ""), ("", '"r{}" ')):
        rows = "".join(f"{name.format(k)}{k * k} {k % 3} {k % 2}\n" for k in range(6))
        table = read(f"{top}a b c\n{rows}", "last", "1")
        assert table.features.a.tolist() == [k * k for k in range(6)]


@pytest.mark.parametrize(
    ("zero", "ten"), [(" $-   ", " $10.00 "), ("$   -", "$10"), ("-   €", "10 €")]
)
def test_a_dash_with_a_currency_is_zero(read, zero, ten):
    table = read(f"sum,label\n{zero},no\n{ten},yes\n{zero},no\n{ten},yes\n")
    assert table.features["sum"].tolist() == [0, 10, 0, 10]


def test_a_bare_dash_among_numbers_gets_a_note(read):
    assert "'-' means missing" in read(CLEAN.replace("0.5,,", "0.5,-,")).notes[0]


@pytest.mark.parametrize(("yes", "no", "last"), [("yes", "no", "Min"), ("1", "0", "Di")])
def test_people_named_like_summaries_are_samples(read, yes, no, last):
    rows = f"Anna,31,{no}\nMax,62,{yes}\nBo,25,{no}\n{last},58,{yes}\n"
    assert read("name,age,label\n" + rows, positive=yes).features.age.tolist() == [31, 62, 25, 58]


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
@pytest.mark.parametrize("index", ["0 1 2 3 3", "0 1 2 0 1", "7 2 9 4 1", "1 2 3 3.1 3.2"])
def test_an_index_is_no_feature_though_rows_were_repeated_or_shuffled(read, name, index):
    rows = (f"{number},{row}\n" for number, row in zip(index.split(), BODY.split(), strict=True))
    assert_clean(read(f"{name},{HEADER}\n" + "".join(rows)))


def test_another_first_column_with_no_name_is_kept_with_a_note(read):
    table = read(CLEAN.removeprefix("width"))
    assert_clean(table)
    assert "'column 1' seems to number the rows" in table.notes[-1]


def test_a_point_that_may_group_thousands_gets_a_note(read):
    content = "price\tlabel\n950\tno\n870\tno\n1.200\tyes\n2.450\tyes\n"
    assert "could be 1.2 or 1200" in read(content).notes[0]
    table = read(content, decimal=",")
    assert table.features["price"].tolist() == [950, 870, 1200, 2450] and not table.notes


def test_utf_8_wins_where_it_is_valid(read):
    rows = (f"{k % 7 - 3.25},{'yes' if k % 2 else 'no'},{37 * k % 900} €\n" for k in range(200))
    (note,) = read("a,label,price\n" + "".join(rows)).notes
    assert "in the unit '€'" in note


def test_r_escapes_a_quote_with_a_backslash(read):
    rows = (
        f'"{k}" {k * k} "{5 + k % 2}\\" disk" "{"yes" if k < 3 else "no"}"\n' for k in (1, 2, 3, 4)
    )
    table = read('"a" "size" "label"\n' + "".join(rows))
    assert table.features["size"].tolist() == ['6" disk', '5" disk'] * 2


@pytest.mark.parametrize("header", ["# a b label", "# a, b, label", "% a b label"])
def test_a_comment_that_is_taken_for_the_header_gets_a_note(read, header):
    table = read(f"{header}\n5.5 4 0\n7.25 7 1\n4 5.5 0\n1 2 1\n", positive="1")
    assert [*table.features] == ["a", "b"]
    assert table.notes == ("the comment on line 1 is taken for the header",)


def test_a_short_row_under_the_header_of_r_is_the_one_that_is_blamed(read):
    with pytest.raises(DataError, match="line 4 has 3 field"):
        read('"a" "b" "label"\n"1" 5 11 "no"\n"2" 7 23 "yes"\n"3" 6  "no"\n"4" 8 20 "yes"\n')
