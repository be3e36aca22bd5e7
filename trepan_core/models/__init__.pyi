from .check import Finding as Finding
from .check import ModelCheck as ModelCheck
from .check import check_model as check_model
from .feeding.recipe import Recipe as Recipe
from .loading import load_model as load_model
from .model import Model as Model
from .model import as_model as as_model
