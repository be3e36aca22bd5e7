from .head import ClassTreeHead as ClassTreeHead
from .tree import BinClassTree as BinClassTree
