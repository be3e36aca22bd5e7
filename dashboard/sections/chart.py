"""Puts a chart on the page."""

import plotly.graph_objects as go
import streamlit as st


def show_chart(figure: go.Figure, description: str, key: str | None = None) -> None:
    """`description` is what a screen reader says."""
    st.plotly_chart(figure, key=key, alt=description, config={"displayModeBar": False})
