"""What the host tells every core."""

from attrs import frozen

from .._host import ceil_div, round_up

BLOCK = 16  # bfloat16 elements in 32 bytes
REPEAT = 64  # float32 lanes in one repeat
MAX_SLICE = 4096  # elements of a token that are rotated at a time


@frozen(kw_only=True)
class Tiling:
    tokens: int
    q_width: int
    k_width: int
    head_dim: int
    rotary_coeff: int
    per_head_tables: bool  # cos and sin arrive already repeated for every head of q
    sequences: int  # entries of seq_lens; 0 if the tables have a row for every token
    tokens_per_core: int
    ub_bytes: int
    max_slice: int

    @property
    def cores(self) -> int:
        return ceil_div(self.tokens, self.tokens_per_core)

    @property
    def half_group(self) -> int:
        """The distance between an element and the partner that it is rotated with."""
        return self.head_dim // self.rotary_coeff

    @property
    def slice_size(self) -> int:
        """As many whole heads as are rotated at a time."""
        return max(self.max_slice // self.head_dim, 1) * self.head_dim

    @property
    def staging_size(self) -> int:
        """Elements of UB for bfloat16 data: room for three regions of twice a slice."""
        return 6 * max(self.max_slice, round_up(self.head_dim, REPEAT))

    @property
    def longest_slice(self) -> int:
        """How far cos, sin and the signs are repeated in UB."""
        return min(max(self.q_width, self.k_width), self.slice_size)

    @property
    def table_width(self) -> int:
        return self.q_width if self.per_head_tables else self.head_dim

    @property
    def expanded_table_size(self) -> int:
        """Workspace elements for a copy of cos or sin that has a row for every token."""
        return self.tokens * self.table_width if self.sequences else 0

    @property
    def scratch_per_core(self) -> int:
        """Workspace elements through which a core shifts data by less than a block."""
        widest = max(self.q_width, self.k_width)
        if self.head_dim % BLOCK == 0:
            return 2 * round_up(widest, REPEAT)
        return 2 * widest // self.head_dim * round_up(self.head_dim, BLOCK)

    @property
    def workspace_size(self) -> int:
        return 2 * self.expanded_table_size + self.cores * self.scratch_per_core
