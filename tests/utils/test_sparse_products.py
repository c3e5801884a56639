import numpy as np
import pytest
from scipy import sparse

from fairgraph_core._utils.sparse_products import multiply, pair_products, reusing_memory


def random_matrix(nodes, rng):
    """Rows of every length from 0 up, the first and the last empty."""
    matrix = sparse.random_array((nodes, nodes), density=4 / nodes, dtype=np.float32, rng=rng)
    matrix = sparse.diags_array(np.arange(nodes) % (nodes - 1) > 0, dtype=np.float32) @ matrix
    return sparse.csr_array(matrix)


@pytest.mark.parametrize(
    "shape", [(30,), (30, 1), (30, 7), (30, 16), (30, 17), (5000, 33), (20_000, 64)]
)
def test_the_product_is_scipys(shape):
    rng = np.random.default_rng(0)
    matrix, values = random_matrix(shape[0], rng), rng.normal(size=shape)
    np.testing.assert_allclose(multiply(matrix, values), matrix @ values, atol=1e-5)
    before, after, own = rng.random((3, shape[0]))
    scaled = sparse.diags_array(after) @ matrix @ sparse.diags_array(before) + sparse.diags_array(
        own
    )
    np.testing.assert_allclose(
        multiply(matrix, values, before, after, own), scaled @ values, atol=1e-5
    )


def test_reused_memory_leaves_nothing_of_one_product_in_another():
    rng = np.random.default_rng(2)
    matrix, blocks = random_matrix(50, rng), [rng.normal(size=(50, each)) for each in (7, 40, 3)]

    def products():
        halves = [pair_products(matrix, [each], [each]) for each in blocks]
        return [multiply(matrix, each) for each in blocks] + halves

    with reusing_memory():
        found = products()
    for ours, fresh in zip(found, products(), strict=True):
        np.testing.assert_array_equal(ours, fresh)


@pytest.mark.parametrize("nodes", [30, 5000])
def test_pair_products_are_the_entries_of_the_symmetric_product(nodes):
    rng = np.random.default_rng(1)
    pattern = sparse.triu(random_matrix(nodes, rng), format="csr")
    left, right = rng.normal(size=(2, nodes, 15)).astype(np.float32)
    first, second = pattern.tocoo().coords
    expected = (left[first] * right[second] + right[first] * left[second]).sum(axis=1)
    found = pair_products(pattern, [left[:, :4], left[:, 4:]], [right])
    np.testing.assert_allclose(found, expected, atol=1e-4)
