from dashboard.components.tree_view import tree_view
from dashboard.sections.waiting import need_explanation, need_workspace

workspace = need_workspace("Watch a tree learn to imitate a model")
tree_view(need_explanation(workspace).tree, key="tree")
