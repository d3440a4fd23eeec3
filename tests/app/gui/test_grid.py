from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from ganscope.app.gui.triage.grid import Band, Grid

bands = st.lists(st.builds(Band, st.sampled_from(["", "Title"]), st.integers(0, 25)), max_size=6)
grids = st.builds(Grid, bands, st.integers(0, 900), st.integers(40, 200), st.just(30), st.just(28))


@given(grids)
def test_each_tile_is_found_where_it_is_drawn(grid):
    for position in range(grid.size):
        x, y = grid.corner(position)
        assert grid.position_at(x, y) == grid.position_at(x + grid.tile_width - 1, y + grid.tile_height - 1) == position
        assert y + grid.tile_height <= grid.height


@given(grids, st.integers(0, 1500))
def test_a_view_gets_exactly_the_tiles_that_it_touches(grid, top):
    touched = [
        position for position in range(grid.size) if top - grid.tile_height < grid.corner(position)[1] <= top + 300
    ]
    assert list(chain.from_iterable(grid.spans_within(0, top, 900, top + 300))) == touched


@given(grids)
def test_up_and_down_reach_the_nearest_tile_of_the_next_line(grid):
    corners = [grid.corner(position) for position in range(grid.size)]
    for position, (x, y) in enumerate(corners):
        for reached, sign in ((grid.above(position), -1), (grid.below(position), 1)):
            beyond = [corner for corner in corners if (corner[1] - y) * sign > 0]
            nearest = min(beyond, key=lambda corner: (abs(corner[1] - y), abs(corner[0] - x)), default=(x, y))
            assert corners[reached] == nearest
