# The corners of the road, each straight across or down from the last.
[[-1, 2], [4, 2], [4, 8], [9, 8], [9, 2], [15, 2], [15, 7], [20, 7]]
