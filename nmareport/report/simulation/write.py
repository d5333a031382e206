"""Writes the output folder of a simulation."""

from pathlib import Path

from nmareport.publish.standalone import write_with_tables
from nmareport.report.simulation.content import QUANTITIES, families, losses, setting_name
from nmareport.simulation.likeness import LARGEST_SD
from nmareport.simulation.study import Simulation


def write_simulation(simulation: Simulation, out: Path) -> list[Path]:
    study, models = simulation.study, families(simulation)
    figures = {f"{model.id}-{quantity}": parts for model in models for quantity, parts in model.figures.items()}
    context = {
        "title": study.settings.title or "Bias and coverage of heterogeneity priors",
        "study": study,
        "families": models,
        "losses": losses(simulation),
        "quantities": QUANTITIES,
        "largest_sd": LARGEST_SD,
        "setting_name": setting_name,
    }
    tables = {"simulation": simulation.performance, "averages": simulation.averages}
    return write_with_tables(out, "simulation.html", context, figures, tables, study.settings.format)


def summary_lines(simulation: Simulation) -> list[str]:
    return [*(sentence for family in families(simulation) for sentence in family.sentences), losses(simulation)[0]]
