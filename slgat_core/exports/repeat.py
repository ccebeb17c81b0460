"""The command and the Python lines that repeat a run."""

import json

from slgat_core.models import plugins
from slgat_core.runs.spec import RunSpec

# The settings that `slgat train` has an option for. The others go through --set.
OPTIONS = (
    "model",
    "split",
    "split_seed",
    "seed",
    "labels_per_class",
    "validation_size",
    "attention",
    "noise_edges",
    "device",
)
OWN_GRAPH = (
    "The name own-… is the store’s copy of your graph. On another machine, put your files in its place."
)


def command(spec: RunSpec) -> str:
    """The command that trains `spec`. No value in a spec needs quoting, in any shell."""
    settings = {
        name: f"FILE.py:{plugins.own_name(value)}" if value in spec.own_code else value
        for name, value in spec.choices().items()
    }
    words = ["slgat train", settings.pop("graph"), "--model", settings.pop("model")]
    for name, value in settings.items():
        if name == "self_training":
            words.append("--self-training" if value else "--no-self-training")
        elif name in OPTIONS:
            words.append(f"--{name.replace('_', '-')} {value}")
        else:
            words.append(f"--set {name}={str(value).lower()}")
    return " ".join(words)


def python(spec: RunSpec) -> str:
    """The Python lines that train `spec`."""

    def written(value: object) -> str:
        if value in spec.own_code:
            return plugins.own_name(str(value))
        return json.dumps(value) if isinstance(value, str) else repr(value)

    settings = spec.choices()
    arguments = [written(settings.pop("graph")), f"model={written(settings.pop('model'))}"]
    arguments += [f"{name}={written(value)}" for name, value in settings.items()]
    return f"import slgat_core\n\nrun = slgat_core.train({', '.join(arguments)})\nprint(run)"
