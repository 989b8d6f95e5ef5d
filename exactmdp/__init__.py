from exactmdp.model.mdp import MDP
from exactmdp.planning.solving import solve
from exactmdp.planning.evaluation import evaluate
from exactmdp.planning.regions import regions
from exactmdp.planning.average import *
from exactmdp.planning.behaviour import behaviour
from exactmdp.planning.value_iteration import value_iteration
from exactmdp.planning.policy_iteration import policy_iteration
