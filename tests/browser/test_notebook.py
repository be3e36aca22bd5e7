"""One call opens the dashboard on what a running Python holds."""

from playwright.sync_api import expect

from tests.browser.serving import Visitor, serving

NOTEBOOK = """
import sys, threading, time
import numpy as np, pandas as pd, plotly.io
from dashboard.notebook import open_dashboard

main, lock = sys.modules["__main__"], threading.Lock()
rows = pd.DataFrame({"age": np.arange(400) % 80, "income": np.arange(400) * 10.0})

def lender(rows):
    with lock:  # which no pickle could take elsewhere
        is_untouched = sys.modules["__main__"] is main and plotly.io.templates.default == "plotly"
        return np.where(rows.age > 40, "approve" if is_untouched else "spoilt", "decline")

first = open_dashboard(rows.assign(repaid=rows.age % 2), lender, "repaid", browser=False)
second = open_dashboard(rows.to_numpy(), lambda array: array[:, 1] * 2.5, outputs="number", browser=False)
rows["age"] = 0
print(first.url + "#" + second.url, flush=True)
time.sleep(600)
"""


def test_two_calls_open_two_live_models_and_leave_the_notebook_as_it_was(page):
    with serving(program=("-c", NOTEBOOK)) as server:
        first, second = server.url.split("#")
        visitor = Visitor(page, first)
        page.goto(first)
        visitor.sees("Your table and lender")
        expect(visitor.node("")).to_contain_text("age")
        visitor.wait_for_tree()
        expect(visitor.tree.locator(".legend")).to_have_text("The model's answers:approvedecline")
        expect(page.get_by_text("has ended")).to_have_count(0)
        visitor.go_to("Start")
        visitor.sees("400 rows")

        page.goto(second)
        visitor.sees("with a typical miss")
        expect(visitor.node("")).to_contain_text("x1")
        assert first.startswith("http://127.0.0.1:")
        page.close()  # before the server ends
