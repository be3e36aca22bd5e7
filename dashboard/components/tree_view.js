// Joins the tree view to Streamlit. `TreeView` is defined by the script that tree_view.py puts before this one.

const views = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!views.has(parentElement)) views.set(parentElement, new TreeView(parentElement));
  const view = views.get(parentElement);

  // The time makes each click a change, even on the node that was clicked last.
  view.onSelect = (path) => setStateValue("click", { path, run: data.run, time: Date.now() });
  view.onStep = (step) => {
    const shown = `${data.run}/${step}`;
    if (data.reportSteps && shown !== view.reported) setStateValue("step", { run: data.run, step });
    view.reported = shown;
  };
  view.show(data);

  return () => {
    view.close();
    views.delete(parentElement);
  };
}
