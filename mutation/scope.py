"""Which modules are mutated, and whose tests may kill their mutants."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
LIBRARY = ROOT / "textbook_vision"
CACHE = ROOT / ".mutation_cache"

PACKAGES = {
    "hmm": "arcs chain decoding evaluation learning logs recursions sampling selection smoothing",
    "hmm2d": "exact layer learning model multiresolution n_best propagation pyramid "
    "pyramid_posteriors refinement trellis",
    "labeling": "discrete neighbours probabilistic trees",
    "semantic": "collapse fronts genetic interpretation knowledge merging posterior "
    "probability_tables second_look",
    "regions": "dual graph hierarchy",
    "emissions": "base categorical counts covariance gaussian mixture precomputed",
    "features": "dct wavelets",
    "boosting": "adaboost attention detection haar integral merging stage stumps training",
}
MODULES = [f"{package}/{name}.py" for package, names in PACKAGES.items() for name in names.split()]

# A package answers to its own tests. These shared ones also answer to a chapter that uses them.
ALSO_TESTED_BY = {"emissions": ["hmm"], "regions": ["semantic"]}


def package_of(module):
    return module.partition("/")[0]


def test_folders(module):
    package = package_of(module)
    return [f"tests/{name}/" for name in (package, *ALSO_TESTED_BY.get(package, []))]
