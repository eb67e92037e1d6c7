"""The config sections of data sets."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from matchbox.config.section import Section, Several, Text


class ArxivMath(Section):
    source: Text = "sample"
    extra_datasets: Several[Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+(@\S+)?$")]] = Field(
        default_factory=list
    )
    subsets: Several[Text] | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _datasets_need_the_hub(self) -> Self:
        if self.extra_datasets and self.source != "hub":
            raise ValueError("`extra_datasets` needs `source: hub`")
        return self
