"""Inputs that were once misread or refused without need. Each file in faults/ has others of its kind beside it."""

import pytest
from input_files import HEADER, answered, as_workbook, fault, notes, ordered, questions, read, refusal, size
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

TWO_TRIALS = "S1,A,10,100\nS1,B,20,100\nS2,A,11,90\nS2,B,21,90\n"
ROWS = [HEADER.strip().split(","), ["S1", "A", 1, 100], ["S1", "B", 2, 101], ["S2", "A", 3, 50], ["S2", "B", 4, 51]]
PAIRS = "study,t1,r1,n1,t2,r2,n2\n"


def formatted(cell, **attributes):
    def edit(sheet):
        for name, value in attributes.items():
            setattr(sheet[cell], name, value)

    return as_workbook(edit, Data=ROWS)


def rich(plain, marked, **font):
    return CellRichText(plain, TextBlock(InlineFont(**font), marked))


@pytest.mark.parametrize(
    ("content", "rows", "study"),
    [
        (fault("hidden-rows.xlsx"), "rows 6 and 7", "S3 (retracted)"),
        (as_workbook(lambda sheet: sheet.row_dimensions.group(4, 5, hidden=True), Data=ROWS), "rows 4 and 5", "S2"),
        (formatted("A4", font=Font(strike=True)), "rows 4 and 5", "S2"),
        (formatted("C5", font=Font(strike=True)), "row 5", "S2"),
        (formatted("A4", value=rich("S", "2", strike=True)), "rows 4 and 5", "S2"),
    ],
    ids=["hidden", "folded", "struck name", "struck count", "partly struck"],
)
def test_hidden_and_struck_rows_are_kept_or_dropped_only_as_asked(tmp_path, content, rows, study):
    message = refusal(tmp_path, content)
    assert all(part in message for part in (rows, study, "--hidden-rows keep", "--hidden-rows drop"))
    assert study in read(tmp_path, content, hidden_rows="keep").studies
    dropped = read(tmp_path, content, hidden_rows="drop")
    assert study not in dropped.studies
    assert rows in notes(dropped, "left-out")
    assert read(tmp_path, content, exclude_study=study).arms == dropped.arms


@pytest.mark.parametrize(
    "header", ["outcome", "Endpoint", "Outcome measured", "Type of outcome", "Event", "Adverse event"]
)
def test_outcomes_are_never_pooled(tmp_path, header):
    content = fault("outcomes-pooled.csv").replace(b"outcome", header.encode())
    assert f'2 outcomes, told apart by the column "{header}"' in refusal(tmp_path, content)
    assert size(read(tmp_path, content, outcome="Nausea")) == (61, 121)


@pytest.mark.parametrize(
    "content",
    [
        fault("sum-rows.csv"),
        f"{HEADER}{TWO_TRIALS}Gesamt,A,21,190\nGesamt,B,41,190\n",
        f"{HEADER}合计,A,21,190\n合计,B,41,190\n{TWO_TRIALS}",
        f"{HEADER}{TWO_TRIALS}Toplam,Hepsi,62,380\n",
        f"{HEADER}{TWO_TRIALS}S1,Beide,30,200\nS2,Beide,32,180\n",
        f"{HEADER}{TWO_TRIALS}S3,A,NR,50\nS3,B,NR,51\nSuma,A,21,240\nSuma,B,41,241\n",
        f"{PAIRS}S1,A,10,100,B,20,100\nS2,A,11,90,C,21,90\nRazem,Control,21,190,Active,41,190\n",
    ],
    ids=["pooled", "last", "first", "one row", "within trials", "beside gaps", "side by side"],
)
def test_sums_are_left_out_whatever_they_are_called(tmp_path, content):
    network = read(tmp_path, content)
    assert (size(network), list(network.studies)) == ((62, 380), ["S1", "S2"])
    assert "were left out: line" in notes(network, "left-out")


@pytest.mark.parametrize("options", [{"exclude_study": "S3"}, {"where": "study!=S3"}])
def test_a_sum_is_still_one_when_a_part_of_it_is_left_out(tmp_path, options):
    content = f"{HEADER}{TWO_TRIALS}S3,A,5,50\nS3,B,6,51\nGesamt,A,26,240\nGesamt,B,47,241\n"
    assert size(read(tmp_path, content, **options)) == (62, 380)


def test_subtotals_and_pooled_means(tmp_path):
    second = "S3,A,5,50\nS3,C,6,51\nS4,A,7,50\nS4,C,9,51\nZwei,A,12,100\nZwei,C,15,102\n"
    content = f"{HEADER}{TWO_TRIALS}Eins,A,21,190\nEins,B,41,190\n{second}"
    assert list(read(tmp_path, content).studies) == ["S1", "S2", "S3", "S4"]
    means = "study,t,mean,sd,n\nS,A,4,2,10\nS,B,5,2,10\nT,A,8,2,30\nT,B,6,2,30\nPooled,A,7,2.6,40\nPooled,B,5.8,2,40\n"
    assert list(read(tmp_path, means, measure="md").studies) == ["S", "T"]


@pytest.mark.parametrize("start", ["", "14", "100"])
def test_a_control_arm_as_large_as_the_others_is_no_sum_whatever_the_means_start_from(tmp_path, start):
    trials = "".join(
        f"{s},P,{start}2.{n},9,{2 * n}0\n{s},A,{start}1.2,9,{n}0\n{s},B,{start}0.4,9,{n}0\n"
        for s, n in [("S", 3), ("T", 4)]
    )
    assert len(read(tmp_path, f"study,t,mean,sd,n\n{trials}", measure="md").arms) == 6


@pytest.mark.parametrize(
    ("content", "option", "name"),
    [
        (f"{HEADER}S,P,9,70\nS,X 5 mg,20,101\nS,X 10 mg,25,99\nS,X any,45,200\n", "--exclude-treatment", "X any"),
        (f"{HEADER}S,A,1,10\nS,B,1,11\nT,A,1,12\nT,B,2,13\nU,A,2,22\nU,B,3,24\n", "--exclude-study", "U"),
        (f"{HEADER}S,P,1,40\nS,A,0,20\nS,B,1,20\nT,P,0,60\nT,A,0,30\nT,B,0,30\n", "--exclude-treatment", "P"),
        (
            "study,t,comparator,HR,se\nS,A,P,0.8,0.1\nT,A,P,0.7,0.2\nOverall,A,P,0.78,0.09\n",
            "--exclude-study",
            "Overall",
        ),
    ],
    ids=["combined doses", "few events", "2:1:1", "pooled effect"],
)
def test_a_sum_that_could_be_real_is_asked_about(tmp_path, content, option, name):
    without, vouched = (answered(tmp_path, content, each) for each in (option, "--confirm"))
    assert name not in (*without.studies, *without.treatments)
    assert name in (*vouched.studies, *vouched.treatments)


def test_footnote_marks(tmp_path):
    content = fault("footnote-marks.csv")
    asked = questions(tmp_path, content)
    same, different = ({k: v for each in asked for k, v in each.choices[n].settings["rename"].items()} for n in (0, 1))
    joined = read(tmp_path, content, rename=same)
    assert set(joined.treatments) == {"Aspirin", "Placebo"}
    assert '"Aspirin†" is "Aspirin"' in notes(joined, "merged")
    assert len(read(tmp_path, content, rename=different).treatments) == 7


@pytest.mark.parametrize("name", ["Beta blocker", "Betablocker", "*Beta-blocker", "Beta-blocker [3,4]", "Béta-blocker"])
def test_names_that_are_nearly_the_same(tmp_path, name):
    content = f'{HEADER}S,P,1,10\nS,Beta-blocker,2,20\nT,P,3,30\nT,"{name}",4,40\n'
    assert "Are they one treatment?" in refusal(tmp_path, content)
    assert set(read(tmp_path, content, rename={name: "beta-blocker"}).treatments) == {"P", "beta-blocker"}


@pytest.mark.parametrize("slip", ["Asprin + VKA", "Aspirine + VKA", "Asperin + VKA", "Apsirin + VKA", "VKA+Aspirin"])
def test_a_mistyped_treatment(tmp_path, slip):
    content = f"{HEADER}{TWO_TRIALS}S3,A,3,30\nS3,{slip},4,40\n".replace(",B,", ",Aspirin + VKA,")
    assert set(answered(tmp_path, content, "Yes").treatments) == {"A", "Aspirin + VKA"}
    assert slip in read(tmp_path, content.replace("S3,A,3,30\nS3,", "S2,")).treatments  # since they meet in a trial


@pytest.mark.parametrize(
    "names",
    [
        *[("X 1.5 mg", "X 15 mg"), ("Vitamin (D)", "Vitamin (E)"), ("A+B", "A/B"), ("Citalopram", "Escitalopram")],
        *[("Nifedipine", "Nimodipine"), ("R-CHOP", "R-CHOEP"), ("Interferon beta-1a", "Interferon beta-1b")],
    ],
)
def test_names_that_really_differ(tmp_path, names):
    content = f"{HEADER}S,{names[0]},1,10\nS,P,2,20\nT,{names[1]},3,30\nT,P,4,40\n"
    assert set(read(tmp_path, content).treatments) == {*names, "P"}


def test_raised_marks_in_a_workbook(tmp_path):
    assert '"3¹" is not a count' in refusal(tmp_path, formatted("C4", value=rich("3", "1", vertAlign="superscript")))
    assert '"A" and "A^b"' in refusal(tmp_path, formatted("B4", value=rich("A", "b", vertAlign="superscript")))


@pytest.mark.parametrize(
    "content",
    [
        fault("percent-above.csv"),
        *(f"study,t,{header},n\n{TWO_TRIALS}" for header in ("response (％)", "resp_perc", "Deaths per 100")),
        f"study,treatment,response,total\n,,%,N\n{TWO_TRIALS}",
        formatted("C2", number_format="0%"),
        formatted("C2", number_format='0"%"'),
    ],
    ids=["above", "wide sign", "perc", "per 100", "below", "format", "suffix"],
)
def test_percentages_are_not_events(tmp_path, content):
    assert "percentages" in refusal(tmp_path, content).lower()


def test_counts_with_their_percentages(tmp_path):
    assert size(read(tmp_path, "study,t,Events n (%),total\nS,A,10 (10%),100\nS,B,20 (19.8),101\n")) == (30, 201)
    assert "not the first as a percentage" in refusal(tmp_path, "study,t,r,n\nS,A,45 (95),210\nS,B,37 (81),220\n")
    assert '"210 (204)" is two numbers' in refusal(tmp_path, "study,t,r,n\nS,A,45,210 (204)\nS,B,37,220\n")


def test_a_whole_trials_counts_are_not_an_arms(tmp_path):
    content = fault("study-totals.csv")
    assert "the whole trial’s" in refusal(tmp_path, content, column={"events": "AF events", "total": "N"})
    assert size(answered(tmp_path, content, "ARM_AF", "ARM_n_size")) == (77, 291)


def test_a_whole_trials_counts_without_an_option(tmp_path):
    arms_too = "study,t,r,N,allocated\nS,A,6,80,40\nS,B,13,80,40\nT,A,12,121,60\nT,B,21,121,61\n"
    assert size(answered(tmp_path, arms_too, "total=allocated")) == (52, 201)
    assert "arms have the same counts" in refusal(tmp_path, f"{HEADER}S,A,19,80\nS,B,19,80\nT,A,33,121\nT,B,33,121\n")


def test_equal_arms_whose_events_add_up_to_their_size(tmp_path):
    assert size(read(tmp_path, f"{HEADER}S,A,70,80\nS,B,10,80\nT,A,60,90\nT,B,30,90\n")) == (170, 340)


@pytest.mark.parametrize("header", ["exposure", "Patient-years", "Follow-up (person-years)", "PY"])
def test_person_time_is_no_total(tmp_path, header):
    content = fault("person-years.csv").replace(b"exposure", header.encode())
    network = read(tmp_path, content)
    assert (network.measure, [arm.person_time for arm in network.arms]) == ("irr", [310, 298, 100, 101])
    assert "not a number of patients" in refusal(tmp_path, content, column={"total": header})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (fault("r-row-names.txt"), (21, 240)),
        ("t study r n\n1 A S 1 10\n2 B S 2 20\n", (3, 30)),
        (fault("pairwise-copies.csv"), (18, 261)),
        ("study,t,events,n,responders\nS,A,1,10,1\nS,B,2,20,2\n", (3, 30)),
        (fault("star-is-missing.csv"), (26, 162)),
        (f"{HEADER}{TWO_TRIALS}S3,A,?,9\nS3,B,not reported,9\n", (62, 380)),
        ("Study,Intervention,,,Control,,\n,Name,Events,Total,Name,Events,Total\nS,A,1,10,B,2,20\n", (3, 30)),
        (",Alvex,,Placebo,\nStudy,Events,Total,Events,Total\nS,1,10,2,20\n", (3, 30)),
    ],
    ids=["R", "R with spaces", "copies", "a copy", "star", "other gaps", "two rows", "two rows, study below"],
)
def test_read_without_an_option(tmp_path, content, expected):
    assert size(read(tmp_path, content)) == expected


def test_two_rows_of_headers(tmp_path):
    assert ordered(read(tmp_path, fault("two-row-header.csv")).arms) == [
        *[("Abel 2001", "Alvex", 9, 200), ("Abel 2001", "Placebo", 14, 201)],
        *[("Bure 2004", "Alvex", 7, 150), ("Bure 2004", "Placebo", 11, 149)],
    ]


def test_an_id_tells_trials_of_one_author_apart(tmp_path):
    content = "year,study,id,t,r,n\n2001,Li,1,A,1,10\n,,1,B,2,20\n2004,Li,2,A,3,30\n,,2,C,4,40\n"
    assert list(read(tmp_path, content).studies) == ["Li 2001", "Li 2004"]


def test_a_legend_beside_the_data_names_no_outcomes(tmp_path):
    legend = ["Code", "1", "1", ""]
    rows = "".join(f"{row},,{note}\n" for row, note in zip(TWO_TRIALS.splitlines(), legend, strict=True))
    assert size(read(tmp_path, f"study,t,r,n,,Outcome\n{rows}")) == (62, 380)


@pytest.mark.parametrize(
    ("content", "outcome", "expected"),
    [
        (fault("mi-column.csv"), "MI", (41, 700)),
        ("study,t,n,mean age,sd age,mi\nS,A,10,61,2,1\nS,B,20,62,2,3\n", "mi", (4, 30)),
        (fault("note-taken-for-header.csv"), "bleed_n", (6, 185)),
        ("study,t,n,falls,note\nS,A,10,1,study|treatment|events|total\nS,B,20,3,\n", "falls", (4, 30)),
    ],
    ids=["MI", "beside age", "note", "note of headers"],
)
def test_counts_under_any_header_are_offered(tmp_path, content, outcome, expected):
    assert questions(tmp_path, content)[0].choices[0].settings == {"outcome": outcome}
    assert size(read(tmp_path, content, outcome=outcome)) == expected


@pytest.mark.parametrize("headers", ["mean_itch,sd_itch", "Itch mean,Itch SD", "itch,itch_sd"])
def test_means_with_a_suffix(tmp_path, headers):
    content = fault("mean-suffix.csv").replace(b"mean_itch,sd_itch", headers.encode())
    assert [arm.mean for arm in answered(tmp_path, content, "tch", "measure md").arms] == [6.1, 4.2]


@pytest.mark.parametrize(
    "content",
    [
        fault("sheet-of-means-first.xlsx"),
        as_workbook(Effects=[["study", "t1", "t2", "TE", "seTE"], ["S", "A", "B", 0.5, 0.1]], Counts=ROWS),
    ],
    ids=["means", "contrasts"],
)
def test_the_sheet_that_is_suggested_works(tmp_path, content):
    assert read(tmp_path, content, **questions(tmp_path, content)[0].choices[-1].settings).measure == "or"


@pytest.mark.parametrize("content", [fault("half-added.csv"), "study;t;r;n\nS;A;0,5;51\nS;B;3,5;51\n"])
def test_corrected_zero_cells_are_not_rounded(tmp_path, content):
    assert "0.5 that was added to zero cells" in refusal(tmp_path, content, round_counts=True)


def test_imputed_counts_are_rounded_if_the_user_agrees(tmp_path):
    network = answered(tmp_path, f"{HEADER}S,A,19.012,28\nS,B,7.5,30.4\n", "round")
    assert ordered(network.arms) == [("S", "A", 19, 28), ("S", "B", 8, 30)]
    assert "rounded" in notes(network, "assumed")
    assert questions(tmp_path, fault("fractions.csv"))[0].choices[0].settings == {"round_counts": True}


@pytest.mark.parametrize(
    ("typed", "difference"), [("Abel 2009", "a space"), ("Abel2009†", "a footnote mark"), ("Abell2009", "a slip")]
)
def test_one_study_under_two_names(tmp_path, typed, difference):
    content = fault("study-name-typo.csv").replace(b"Abel 2009", typed.encode())
    message = refusal(tmp_path, content)
    assert difference in message
    assert list(answered(tmp_path, content, "Yes").studies) == ["Abel2009", "Bure2010"]


@pytest.mark.parametrize("below", ["2009", "Abel et al. 2009"])
def test_a_studys_name_spread_over_its_rows(tmp_path, below):
    content = f"{HEADER}Abel,A,1,10\n{below},B,2,20\nBure,A,3,30\nBure,B,4,40\n"
    assert list(answered(tmp_path, content, "Yes").studies) == ["Abel", "Bure"]


@pytest.mark.parametrize("mark", ['""""', "〃", "Ditto"])
def test_a_ditto_mark_is_the_study_above(tmp_path, mark):
    content = f"{HEADER}S,A,1,10\n{mark},B,2,20\nT,A,3,30\n{mark},C,4,40\n"
    assert [arm.study for arm in read(tmp_path, content).arms] == list("SSTT")


def test_one_word_among_codes(tmp_path):
    content = f"{HEADER}S,1,1,10\nS,2,2,20\nT,1,3,30\nT,placebo,4,40\n"
    assert 'a number except "placebo"' in refusal(tmp_path, content)
    assert read(tmp_path, content, rename={"placebo": "2"}).treatments == ("2", "1")


def test_a_chosen_column_leaves_no_note(tmp_path):
    content = "study,t,Deaths,n,Stroke events\nS,A,1,10,3\nS,B,2,20,4\n"
    network = read(tmp_path, content, column={"events": "Stroke events"})
    assert (size(network), network.notes) == ((7, 30), ())
