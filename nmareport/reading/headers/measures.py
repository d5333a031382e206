"""The measure of an analysis, from --measure, the kind of data and the headers."""

from nmareport.errors import InputError
from nmareport.outcomes.scales import SCALES, WRITTEN_AS_RATIOS, Measure
from nmareport.reading.headers.layout import BINARY, CONTRASTS, MEANS, Layout
from nmareport.settings import option
from nmareport.words import join, quoted


def allowed_measures(layout: Layout) -> tuple[Measure, ...]:
    """A header that names its measure is believed, unless --column names that header."""
    named = layout.measure_named
    if named and not layout.leads[0].chosen:
        return (named,)
    return layout.form.outcome.measures


def default_measure(layout: Layout) -> Measure | None:
    return layout.measure_named or layout.form.outcome.default_measure


def measure_of(layout: Layout, asked: Measure | None) -> Measure:
    default = default_measure(layout)
    if asked is None:
        if default is None:
            raise InputError(_question(layout))
        return default
    if asked in allowed_measures(layout):
        return asked
    # "log-" only says how estimates are written: counts ignore it, and a header that has it need not be told.
    alike = [measure for measure in allowed_measures(layout) if SCALES[measure] == SCALES[asked]]
    if not alike or layout.measure_named in WRITTEN_AS_RATIOS:
        raise InputError(_mismatch(layout, asked))
    return alike[0]


def _question(layout: Layout) -> str:
    header = quoted(layout.leads[0].column.label)
    if layout.form is MEANS:
        return (
            f"The data are a continuous outcome ({header}). Did every trial measure it on the same scale, in the same "
            "unit? Then give --measure md, for mean differences. If they used different scales, such as several "
            "questionnaires, give --measure smd, for standardised mean differences."
        )
    return (
        f"The data are contrast-level: effects that the trials reported. What does {header} hold? Say with --measure:\n"
        "  or, rr, hr or irr      odds, risk, hazard or rate ratios as a paper prints them, where 1 is no effect\n"
        "  log-or, log-rr, log-hr or log-irr   their logarithms, where 0 is no effect, as netmeta and gemtc take them\n"
        "  md                     differences in means, all on one scale and in one unit\n"
        "  smd                    standardised mean differences, in SDs"
    )


def _mismatch(layout: Layout, asked: Measure) -> str:
    label = layout.leads[0].column.label
    if layout.form is CONTRASTS:
        return (
            f"--measure {asked} is not what the header {quoted(label)} says, and one measure cannot be turned into "
            f"another. Leave the option out or, if the header is wrong, add {option('--column', f'estimate={label}')}."
        )
    message = (
        f"--measure {asked} does not fit {layout.form.description} ({quoted(label)}), "
        f"which give {join(allowed_measures(layout), word='or')}."
    )
    if layout.form is BINARY and SCALES[asked] == SCALES["irr"]:
        message += " Rates need each arm’s person-time: name its column with --column person_time=HEADER."
    return message
