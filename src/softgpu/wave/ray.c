#include "ray.h"

#include <math.h>
#include <string.h>

/* A child's place in the order: the least rank comes first, and then the least key. */
struct candidate {
	u32 child;
	u32 rank;
	f32 key;
};

enum {
	RANK_PAIR,
	RANK_LEAF,
	RANK_OTHER,
	RANK_MISSED
};

static u32 rank_of(u32 child, const struct box_rules *rules)
{
	if (child == NO_NODE)
		return RANK_MISSED;
	if (node_type(child) >= rules->leaf_types)
		return RANK_OTHER;
	return node_type(child) == 1 ? RANK_PAIR : RANK_LEAF;
}

/* An axis that gives NaN does not count, and a box in which all three do is missed. */
static struct candidate test_box(const struct ray *ray, const struct box *box,
				 const struct box_rules *rules)
{
	f32 entry = NAN, exit = NAN, near, far;

	for (int axis = 0; axis < 3; axis++) {
		const f32 low = (box->low[axis] - ray->origin[axis]) * ray->inverse[axis];
		const f32 high = (box->high[axis] - ray->origin[axis]) * ray->inverse[axis];

		entry = fmaxf(entry, ray->inverse[axis] >= 0 ? low : high);
		exit = fminf(exit, ray->inverse[axis] >= 0 ? high : low);
	}
	near = fmaxf(entry, 0);
	far = fminf(exit, ray->extent);
	if (isnan(entry) || isnan(exit) || !(near <= far * (1 + rules->growth * 0x1p-24f)))
		return (struct candidate){ .child = NO_NODE };
	return (struct candidate){ .child = box->child,
				   .key = rules->order == LARGEST_FIRST		   ? near - far
					  : rules->order == CLOSEST_MIDPOINT_FIRST ? entry + exit
										   : near };
}

static void order_pair(struct candidate *first, struct candidate *second)
{
	const struct candidate old = *first;

	if (first->rank != second->rank ? second->rank < first->rank : second->key < first->key) {
		*first = *second;
		*second = old;
	}
}

/* The hardware has sorting networks, which decide the order of equal keys. */
static void sort(struct candidate *candidates, u32 count)
{
	static const u8 four[][2] = { { 0, 2 }, { 1, 3 }, { 0, 1 }, { 2, 3 }, { 1, 2 } };
	static const u8 merge[][2] = { { 0, 4 }, { 1, 5 }, { 2, 6 }, { 3, 7 }, { 2, 4 },
				       { 3, 5 }, { 1, 2 }, { 3, 4 }, { 5, 6 } };

	for (struct candidate *half = candidates; half < candidates + count; half += 4) {
		for (u32 i = 0; i < ARRAY_SIZE(four); i++)
			order_pair(&half[four[i][0]], &half[four[i][1]]);
	}
	for (u32 i = 0; count == 8 && i < ARRAY_SIZE(merge); i++)
		order_pair(&candidates[merge[i][0]], &candidates[merge[i][1]]);
}

/* Among 8 boxes, neighbours may share a child, which is then given once. */
void ray_test_boxes(const struct ray *ray, const struct box *boxes, u32 count,
		    const struct box_rules *rules, u32 *out_children)
{
	struct candidate candidates[8] = { 0 };
	u32 previous = NO_NODE;

	for (u32 i = 0; i < count; i++) {
		struct candidate *candidate = &candidates[i];

		*candidate = test_box(ray, &boxes[i], rules);
		if (count == 8 && candidate->child == previous)
			candidate->child = NO_NODE;
		else if (candidate->child != NO_NODE)
			previous = candidate->child;
		candidate->rank = rank_of(candidate->child, rules);
	}
	if (rules->sorts)
		sort(candidates, count);
	for (u32 i = 0; i < count; i++)
		out_children[i] = candidates[i].child;
}

/* Exchanging b and c changes only the sign, so no ray passes between triangles that share an edge.
 */
static f64 triple_product(const f64 a[3], const f64 b[3], const f64 c[3])
{
	return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
	       a[2] * (b[0] * c[1] - b[1] * c[0]);
}

bool ray_test_triangle(const struct ray *ray, const f32 vertices[9], struct triangle_hit *out)
{
	const f64 direction[3] = { ray->direction[0], ray->direction[1], ray->direction[2] };
	f64 corners[3][3], weights[3], divisor = 0, distance;
	bool hits;

	for (int i = 0; i < 9; i++)
		corners[i / 3][i % 3] = (f64)vertices[i] - ray->origin[i % 3];
	for (int i = 0; i < 3; i++) {
		weights[i] = triple_product(direction, corners[(i + 2) % 3], corners[(i + 1) % 3]);
		divisor += weights[i];
	}
	distance = triple_product(corners[0], corners[2], corners[1]);
	*out = (struct triangle_hit){ distance, divisor, { weights[0], weights[1], weights[2] } };
	hits = out->divisor != 0 && distance * divisor >= 0;
	for (int i = 0; i < 3; i++)
		hits &= weights[i] * divisor >= 0;
	return hits;
}

void ray_invert(struct ray *ray)
{
	for (int axis = 0; axis < 3; axis++)
		ray->inverse[axis] = 1 / ray->direction[axis];
}

static f32 apply_row(const f32 *row, const f32 vector[3], f32 translation)
{
	return fmaf(vector[0], row[0],
		    fmaf(vector[1], row[1], fmaf(vector[2], row[2], translation)));
}

void ray_transform(struct ray *ray, const f32 matrix[12])
{
	const struct ray old = *ray;

	for (size_t axis = 0; axis < 3; axis++) {
		const f32 *row = &matrix[4 * axis];

		ray->origin[axis] = apply_row(row, old.origin, row[3]);
		ray->direction[axis] = apply_row(row, old.direction, -0.0f);
	}
	ray_invert(ray);
}

/*
 * About each of a cube's axes of symmetry, there are turns by 1 to 4 sixteenths of a circle, each
 * forward and then back. Rodrigues' formula gives every entry of GPURT's table of them exactly.
 */
void ray_rotate(struct ray *ray, u32 number)
{
	static const i8 axes[][3] = { { 1, 0, 0 },  { 0, 1, 0 }, { 0, 0, 1 },  { 0, 1, 1 },
				      { 0, -1, 1 }, { 1, 0, 1 }, { 1, 0, -1 }, { 1, 1, 0 },
				      { -1, 1, 0 }, { 1, 1, 1 }, { -1, 1, 1 }, { 1, -1, 1 },
				      { -1, -1, 1 } };
	const u32 sixteenths = number % 8 / 2 + 1;
	f32 matrix[12] = { 0 };
	f64 square, cosine, sine;
	const i8 *axis;

	if (number / 8 >= ARRAY_SIZE(axes))
		return;
	axis = axes[number / 8];
	square = axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2];
	cosine = sin((4 - sixteenths) * M_PI / 8);
	sine = sin(sixteenths * M_PI / 8) / sqrt(square) * (number % 2 ? -1 : 1);
	for (int i = 0; i < 9; i++) {
		const int row = i / 3, column = i % 3, turn = (row - column + 4) % 3 - 1;

		matrix[4 * row + column] = axis[row] * axis[column] * (1 - cosine) / square +
					   (turn ? turn * axis[3 - row - column] * sine : cosine);
	}
	ray_transform(ray, matrix);
}
