"""A command and a script that each give a run again."""

import shlex

from mlpviz.experiment.experiment import Experiment


def option_name(setting: str) -> str:
    # On the command line --target names a table's column.
    return "--target-accuracy" if setting == "target" else f"--{setting.replace('_', '-')}"


def _plugins(experiment: Experiment) -> list[str]:
    """A part that was given in Python has to be put in a file first."""
    return list(dict.fromkeys(name.file or f"{name}.py" for name in experiment.own_parts))


def command_line(experiment: Experiment, epoch: float) -> str:
    texts = experiment.texts()
    data = texts.pop("data")
    options = [f"{option_name(name)}={text}" for name, text in texts.items()]
    if table := experiment.table:
        fitted = table.preprocessing
        data = f"./{fitted.get('file', table.name)}"
        options += [f"--{name}={value}" for name, value in fitted.get("options", {}).items()]
        options += [f"--target={fitted['target']}", f"--task={fitted['task']}"]
        options += [f"--use={name}" for name in fitted["features"]]
        options += [f"--test-share={fitted['test_share']}", f"--data-seed={fitted['seed']}"]
    return shlex.join(
        [
            "mlpviz",
            *(f"--plugin={file}" for file in _plugins(experiment)),
            "train",
            data,
            *options,
            f"--at={epoch:.15g}",
        ]
    )


def script(experiment: Experiment, epoch: float) -> str:
    texts, lines, start = experiment.texts(), ["import json", "", "import mlpviz", ""], ""
    lines += [f"mlpviz.load_plugin({file!r})" for file in _plugins(experiment)]
    if table := experiment.table:
        fitted = table.preprocessing
        chosen = {name: fitted[name] for name in ("target", "task", "features", "test_share", "seed")}
        arguments = [f"{name}={value!r}" for name, value in (chosen | fitted.get("options", {})).items()]
        lines.append(f"table = mlpviz.open_table({fitted.get('file', table.name)!r}, {', '.join(arguments)})")
        start = f"{texts.pop('data')!r}, table=table"
    lines += ["settings = {", *(f"    {name!r}: {text!r}," for name, text in texts.items()), "}"]
    lines += [f"run = mlpviz.Run(mlpviz.Experiment({start}).updated(settings))", f"run.seek({epoch:.15g})"]
    return "\n".join([*lines, "for lane in mlpviz.results(run):", "    print(json.dumps(lane))", ""])
