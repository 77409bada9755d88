"""A stockroom made of Streamlit's stock widgets. It appends what it is told to `journal.jsonl`."""

import json
from pathlib import Path

import streamlit as st

PARTS = [f"{name} M{size}" for name in ("Bolt", "Nut", "Screw", "Washer") for size in (3, 4, 5, 6, 8, 10, 12)]
SUPPLIERS = ("Acme", "Acme Europe", "Borealis", "Corvid Tools")


def record(**entry: object) -> None:
    with Path("journal.jsonl").open("a") as journal:
        print(json.dumps(entry), file=journal)


@st.dialog("Remove this part?")
def confirm_removal(part: str) -> None:
    st.write(f"{part} will no longer be stocked.")
    reason = st.text_input("Reason")
    if st.button("Remove part", type="primary"):
        record(removed=part, reason=reason)
        parts.remove(part)
        st.rerun()


parts = st.session_state.setdefault("parts", list(PARTS))
with st.sidebar:
    st.header("Stockroom")
    site = st.radio("Warehouse", ("Leeds", "Lyon", "Lyon North"))
    notify = st.toggle("Notify the buyer")
    st.button("Export report", disabled=True)
    st.metric("Parts stocked", len(parts))

order, stock = st.tabs(["New order", "Stock"])
with order:
    left, right = st.columns(2)
    customer = left.text_input("Customer name")
    note = right.text_input("Delivery note")
    supplier = left.selectbox("Supplier", SUPPLIERS)
    quantity = right.number_input("Quantity", 1, 99)
    left.text_input("Discount code", disabled=True)
    express = st.checkbox("Express delivery")
    agreed = st.checkbox("I accept the terms")
    left, right = st.columns(2)
    left.metric("Order total", f"${quantity * 12.5 + express * 9:,.2f}")
    right.metric("Payment", "Not paid")
    if st.button("Place order", type="primary", disabled=not agreed):
        record(order=[customer, note, supplier, quantity, express, site, notify])
        st.success(f"Order 1041 placed for {customer}")
with stock:
    for part in parts:
        name, count, edit, remove = st.columns([4, 2, 1, 1], vertical_alignment="center")
        name.write(part)
        count.write(f"{PARTS.index(part) * 7 + 20} left")
        if edit.button("", key=f"edit {part}", icon=":material/edit:", help="Edit"):
            record(edited=part)
        if remove.button("", key=f"delete {part}", icon=":material/delete:", help="Delete"):
            confirm_removal(part)
