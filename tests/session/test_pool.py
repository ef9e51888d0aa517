import tracemalloc

import pytest

from mlpviz.session import Pool
from mlpviz.session.pool import IDLE_SECONDS
from tests.session.viewer import Viewer, table

LARGE = "?activation=tanh&init_scale=1&hidden=300,300&optimizer=adam&points=20&seed={}"


class Clock:
    now = 0

    def __call__(self):
        return self.now


def crowd(pool, count):
    return [Viewer(LARGE.format(seed), pool) for seed in range(count)]


def test_idle_runs_make_room_and_come_back_the_same():
    clock = Clock()
    pool = Pool(50_000_000, clock)
    first = Viewer(LARGE.format(99), pool)
    before, run = first.stage(epoch=3)[1], first.session.desk.race.run.identity
    for seed in range(8):
        clock.now += IDLE_SECONDS + 1
        first.others = [*getattr(first, "others", []), Viewer(LARGE.format(seed), pool)]
        assert not first.others[-1].texts("error") and pool.taken <= pool.limit
    assert first.stage(epoch=3)[1] == before and first.session.desk.race.run.identity is not run


def test_runs_in_use_give_up_their_checkpoints_and_then_a_newcomer_is_refused():
    pool = Pool(50_000_000, Clock())
    viewers = crowd(pool, 2)
    for viewer in viewers:
        viewer.stage(epoch=30)
        viewer.look()
        assert pool.taken <= pool.limit
    late = crowd(pool, 8)[-1]
    assert "memory is full" in late.texts("error")[0]
    assert viewers[0].stage(epoch=7)[1] == Viewer(LARGE.format(0)).stage(epoch=7)[1]


def test_files_count_and_are_never_dropped_for_room():
    viewer = Viewer(pool=Pool(8_000_000, Clock())).open(table())
    assert "memory" in viewer.open(table("large.csv", "a,b\n" + "1,2\n3,4\n" * 200_000)).texts("error")[0]
    assert viewer.experiment.table.name == "shapes.csv" and viewer.control("table_target").value == "kind"


@pytest.mark.parametrize("link", [LARGE.format(0), "?hidden=64,64", "?points=5000&batch_size=full&hidden=200"])
def test_the_count_is_no_less_than_what_a_run_really_holds(link):
    Viewer(link).stage(epoch=0)  # imports and caches are not the run's
    tracemalloc.start()
    viewer = Viewer(link)
    viewer.stage(epoch=3)
    viewer.look()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held <= viewer.pool.taken < 3 * held


def test_a_tables_cells_and_a_sweep_are_refused_where_they_do_not_fit():
    viewer = Viewer(pool=Pool(12_000_000, Clock()))
    cells = "a,b,c,label\n" + "0,1,1,0\n1,0,0,1\n1,1,0,0\n" * 20_000
    assert "memory" in viewer.open(table("cells.csv", cells)).texts("error")[0]
    viewer.open("sweep?hidden=700,700&optimizer=adam&points=20&epochs=1&values=1&seeds=1").session.answer("sweep")
    assert "memory" in viewer.texts("error")[0] and viewer.pool.taken <= viewer.pool.limit
    assert not viewer.set("page", "digits").texts("error")
