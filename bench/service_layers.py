"""Writes the service's 4,000 functions: layers in which each calls one of three in the next."""

import random
from collections.abc import Iterator

LAYERS, WIDTH, FUNCTIONS_PER_FILE, LAYERS_PER_LIBRARY = 40, 100, 25, 10
VERBS = "parse encode route lookup flush merge check commit render decode scan plan".split()
NOUNS = "header account index page token column packet lease cursor schema frame batch".split()
LEAVES = "hash checksum copy format allocate read stat open pipe fault".split()

INNER_FUNCTION = """
uint64_t {name}(uint64_t path, uint64_t x)
{{
    extern uint64_t {0}(uint64_t, uint64_t), {1}(uint64_t, uint64_t), {2}(uint64_t, uint64_t);
    extern uint64_t leaf_{leaf}(uint64_t);
    x = churn(x + {salt}, {rounds} + (x >> 63));
    path = mix(path + {salt});
    if (path >> 56 < 190)
        return {0}(path, x) + 1;
    if (path >> 56 < 235)
        return {1}(path, x) + 2;
    if (path >> 56 < 251)
        return {2}(path, x) + 3;
    return leaf_{leaf}(x) + 4;
}}
"""

LAST_FUNCTION = """
uint64_t {name}(uint64_t path, uint64_t x)
{{
    extern uint64_t leaf_{leaf}(uint64_t);
    return leaf_{leaf}(x) + path;
}}
"""


def function(rng: random.Random, name: str, next_layer: list[str]) -> str:
    leaf = rng.choice(LEAVES)
    if not next_layer:
        return LAST_FUNCTION.format(name=name, leaf=leaf)
    return INNER_FUNCTION.format(*rng.sample(next_layer, 3), name=name, leaf=leaf,
                                 salt=rng.getrandbits(30), rounds=rng.choice([2, 4, 8, 60]))


def sources() -> Iterator[tuple[str, str]]:
    """Each file's name and text, the same every time."""
    rng = random.Random(1)
    names = [[f"{rng.choice(VERBS)}_{rng.choice(NOUNS)}_{layer}_{i}" for i in range(WIDTH)]
             for layer in range(LAYERS)] + [[]]
    names[0][0] = "handle_request"
    for layer in range(LAYERS):
        for first in range(0, WIDTH, FUNCTIONS_PER_FILE):
            functions = [function(rng, name, names[layer + 1])
                         for name in names[layer][first:first + FUNCTIONS_PER_FILE]]
            yield (f"tier{layer // LAYERS_PER_LIBRARY}_{layer}_{first}.c",
                   '#include "service.h"\n' + "".join(functions))
