"""What an import did."""

import pandas as pd
import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.corpus.report import ImportReport
from pages.widgets.notices import show_warning
from pages.widgets.wording import SKIP_REASONS, role_title, without_flags


def show_import_report(report: ImportReport, expanded: bool) -> None:
    skipped, notices = counted(len(report.skipped), "row"), counted(len(report.notices), "notice")
    # Closed, it sends nothing: a large file can have thousands of skipped rows.
    title = f"Import report: {skipped} skipped, {notices}"
    expander = st.expander(title, expanded, icon=":material/fact_check:", on_change="rerun")
    if not expander.open:
        return
    with expander:
        for notice in report.notices:
            show_warning(without_flags(notice))
        left, right = st.columns(2)
        with left:
            st.markdown("**Columns used**")
            st.text("\n".join(f"{role_title(role)} ← {header}" for role, header in report.columns.items()))
        with right:
            st.markdown("**Redacted**")
            if report.redacted:
                st.text("\n".join(f"{role_title(kind)}: {n:,}" for kind, n in report.redactions.items()))
                st.caption("Redaction does not make posts anonymous: names, places and stories stay.")
            else:
                st.text("Nothing: redaction was turned off.")
        if report.skipped:
            st.markdown("**Skipped rows**")
            rows = [(row.file, row.row, SKIP_REASONS[row.reason]) for row in report.skipped]
            st.dataframe(pd.DataFrame(rows, columns=["File", "Row", "Reason"]), hide_index=True)
