from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest
from mutants.faults import FAULTS


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("exact", "reference", "properties", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault[0])
def test_each_planted_fault_has_its_one_place_in_the_source(fault):
    _, file, old, *_ = fault
    assert (Path(__file__).parents[1] / file).read_text("utf-8").count(old) == 1
