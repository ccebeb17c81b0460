"""Everything about a model and its training that a person can set. SLGAT's defaults are its paper's."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

# The built-in kinds. A user's own score has a name from `plugins.py`.
Attention = Literal["label-guided", "features-only", "dynamic", "gat", "uniform", "none"]
Labels = Literal["soft", "hard"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    attention: str | None = Field(None, description="What the attention score is made from")
    guidance: Labels = Field("soft", description="The labels that guide attention")
    layers: int = Field(2, ge=2, le=16, description="Layers in each branch")
    depth: int = Field(5, ge=0, le=32, description="Most steps of propagation in SLGAT+")
    choose_depth: bool = Field(True, description="Take fewer steps where they clearly validate better")
    compatibility: bool = Field(
        True, description="Learn which classes listen to which, and let neighbours vote"
    )
    hidden: int = Field(32, ge=1, le=1024, description="Hidden width (of one head, in GAT)")
    label_width: int = Field(16, ge=1, le=256, description="Width of the convolved labels g′")
    heads: int = Field(8, ge=1, le=16, description="Attention heads in the first layer")
    output_heads: int = Field(1, ge=1, le=16, description="Attention heads in the last layer")

    dropout: float = Field(0.5, ge=0, le=0.95, description="Share of values dropped in training")
    inner_dropout: bool = Field(True, description="Also drop the GCN branch's edges and projections")
    # These two are None in a spec that leaves them to the search.
    learning_rate: float | None = Field(0.05, gt=0, le=10, description="Adam's learning rate")
    weight_decay: float | None = Field(5e-4, ge=0, le=1, description="L2 penalty")
    epochs: int = Field(200, ge=1, le=20_000, description="Pre-training epochs")
    patience: int = Field(
        0, ge=0, le=20_000, description="Stop pre-training after so many idle epochs; 0: never"
    )

    self_training: bool = Field(True, description="Train on pseudo-labels after pre-training")
    iterations: int = Field(600, ge=0, le=20_000, description="Iterations after pre-training")
    targets: Labels = Field("soft", description="The pseudo-labels that are trained on")
    tau: float = Field(0.1, ge=0.001, le=10, description="τ: the temperature that sharpens pseudo-labels")
    lam: float = Field(1.0, ge=0, le=100, description="λ: the weight of the unlabelled loss")
    lam_schedule: Literal["constant", "rising", "falling"] = Field(
        "constant", description="λ stays, rises from 0, or falls to 0"
    )
    teacher_decay: float = Field(0.5, ge=0, le=0.99, description="How slowly SLGAT+'s teacher follows it")
    sureness: float = Field(2.0, ge=0, le=8, description="A pseudo-label counts as its peak to this power")
    match_shares: bool = Field(True, description="Give pseudo-labels the validation nodes’ class shares")
    guard: bool = Field(True, description="Keep the old pseudo-labels while validation is clearly down")
