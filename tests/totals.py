#!/usr/bin/env python3
"""Adds up the two test runners: totals.py CHECK_LOG PYTEST_XML. A missing result is a failure."""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_check(log: Path) -> Counter[str]:
    found = re.search(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", log.read_text("latin-1"))
    if not found:
        return Counter(run=1, failed=1)
    return Counter(run=int(found[1]), failed=int(found[2]) + int(found[3]))


def count_pytest(report: Path) -> Counter[str]:
    suite = ElementTree.parse(report).find("testsuite") if report.exists() else None
    if suite is None:
        return Counter(run=1, failed=1)
    run, failures, errors, skipped = (
        int(suite.attrib[name]) for name in ("tests", "failures", "errors", "skipped")
    )
    return Counter(run=run, failed=failures + errors, skipped=skipped)


if __name__ == "__main__":
    total = count_check(Path(sys.argv[1])) + count_pytest(Path(sys.argv[2]))
    passed = total["run"] - total["failed"] - total["skipped"]
    print(f"{passed} passed, {total['failed']} failed, {total['skipped']} skipped")
    sys.exit(total["failed"] > 0)
