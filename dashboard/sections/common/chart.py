"""Puts a chart on the page."""

from typing import Literal

import plotly.graph_objects as go
import streamlit as st


def show_chart(
    figure: go.Figure,
    description: str,
    key: str | None = None,
    height: Literal["content", "stretch"] = "content",
) -> None:
    """`description` is what a screen reader says."""
    st.plotly_chart(figure, key=key, height=height, alt=description, config={"displayModeBar": False})
