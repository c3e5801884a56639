"""A made-up graph of customers and shops, whose bias is in who pays whom."""

import numpy as np
import pandas as pd


def payment_tables(
    seed: int = 0, customers: int = 1500, shops: int = 120, bias: float = 1.0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The nodes, and the payments: from customers to shops, and wages and refunds back.

    Customers' own attributes ignore their group, and so does which shops they deal with. With
    `bias`, natives get their larger payments from dear shops, and migrants from cheap ones.
    """
    rng = np.random.default_rng(seed)
    migrant = rng.random(customers) < 0.4
    savings, debt = rng.normal(size=(2, customers))
    prices = rng.normal(size=shops)
    customer, shop = np.repeat(np.arange(customers), 9), rng.integers(shops, size=9 * customers)
    is_income = np.arange(len(shop)) % 9 < 6
    lean = np.where(migrant[customer], -0.5, 0.5) * bias * prices[shop] * is_income
    amounts = np.exp(1 + lean + rng.normal(scale=0.3, size=len(shop))).round(1).clip(0.1)
    earned = np.bincount(customer, amounts * is_income)
    standing = np.bincount(customer, amounts * is_income * prices[shop]) / earned
    score = 0.6 * savings - 0.6 * debt + standing + rng.normal(scale=0.3, size=customers)

    people = pd.DataFrame(
        {
            "id": [f"C{number:04d}" for number in range(1, customers + 1)],
            "kind": "customer",
            "background": np.where(migrant, "migrant", "native"),
            "approved": np.where(score > np.median(score), "yes", "no"),
            "savings": (6_000 * np.exp(0.4 * savings)).round(-1),
            "debt ratio": (0.32 + 0.08 * debt).clip(0.01).round(2),
        }
    )
    names = pd.Series([f"S{number:03d}" for number in range(1, shops + 1)])
    sellers = pd.DataFrame(
        {"id": names, "kind": "shop", "price level": (100 + 15 * prices).round()}
    )
    ends = people["id"].to_numpy()[customer], names.to_numpy()[shop]
    payments = {
        "payer": np.where(is_income, ends[1], ends[0]),
        "payee": np.where(is_income, ends[0], ends[1]),
        "amount": amounts,
        "purpose": np.where(is_income, "wage or refund", "purchase"),
    }
    return pd.concat([people, sellers], ignore_index=True), pd.DataFrame(payments)
