#include "ir.h"

#include "softgpu/wave/integer.h"

void ir_reset(struct ir *ir, u32 width, u32 chunk_lanes)
{
	ir->width = width;
	ir->chunk_lanes = chunk_lanes;
	ir->overflowed = false;
	ir->root_count = ir->table_count = 0;
	memset(ir->buckets, 0, sizeof(ir->buckets));
	/* This one is in no bucket. It stands in for the nodes that there is no room for. */
	ir->nodes[0] = (struct node){ .op = IR_CONSTANT };
	ir->node_count = 1;
}

static u64 bits_up_to(u64 value)
{
	return value ? UINT64_MAX >> __builtin_clzll(value) : 0;
}

static u64 possible_ones(const struct node *node)
{
	const u64 a = node->in[0] ? node->in[0]->ones : 0, b = node->in[1] ? node->in[1]->ones : 0;
	const bool by_constant = node->in[1] && node->in[1]->op == IR_CONSTANT;

	switch (node->op) {
	case IR_CONSTANT:
		return node->immediate.bits;
	case IR_ADD:
		return (a | b) >> 63 ? UINT64_MAX : bits_up_to(a + b);
	case IR_MUL:
		return (a | b) >> 32 ? UINT64_MAX : bits_up_to(a * b);
	case IR_AND:
		return a & b;
	case IR_AND_NOT:
		return b;
	case IR_OR:
	case IR_XOR:
		return a | b;
	case IR_SHL:
		return by_constant ? a << b : UINT64_MAX;
	case IR_SHR:
		return by_constant ? a >> b : bits_up_to(a);
	case IR_SELECT:
		return b | node->in[2]->ones;
	case IR_MIN_UNSIGNED:
		return bits_up_to(MIN(a, b));
	case IR_LOW:
	case IR_ZERO_EXTEND:
		return a;
	case IR_F32_TO_F16:
		return UINT16_MAX;
	case IR_FIELD:
	case IR_LOAD:
	case IR_LOAD_SCALAR:
		return ones(8 * node->immediate.bytes);
	default:
		return UINT64_MAX;
	}
}

static bool is_wide(const struct ir *ir, const struct node *node)
{
	switch (node->op) {
	case IR_CONSTANT:
		return node->wide;
	case IR_FIELD:
	case IR_LOAD_SCALAR:
		return node->immediate.bytes == sizeof(u64);
	case IR_SELECT:
		return node->in[1]->wide;
	case IR_AFTER:
		return node->in[0]->wide;
	case IR_JOIN:
	case IR_ZERO_EXTEND:
	case IR_SIGN_EXTEND:
	case IR_SNAPSHOT:
	case IR_MOVEMENT:
	case IR_TRANSLATE:
		return true;
	case IR_BALLOT:
		return ir->width == LANES;
	default:
		return node->op >= IR_ADD && node->op <= IR_MAX_UNSIGNED && node->in[0]->wide;
	}
}

static void derive_properties(const struct ir *ir, struct node *node)
{
	const bool is_logic = node->op >= IR_AND && node->op <= IR_AND_NOT;

	node->wide = is_wide(ir, node);
	node->ones = possible_ones(node) & ir_all_bits(node->wide);
	node->varying = node->op == IR_VGPR || node->op == IR_TABLE || node->op >= IR_SET_VGPR;
	for (int i = 0; i < 3 && node->in[i] && node->op <= IR_SIGN_EXTEND; i++)
		node->varying |= node->in[i]->varying;
	node->boolean = ir_is_comparison(node) || node->op == IR_LANE_BITS ||
			(!node->wide && (ir_is(node, 0) || ir_is(node, UINT32_MAX))) ||
			(is_logic && node->in[0]->boolean && node->in[1]->boolean);
	node->from_ballot = node->op == IR_BALLOT ||
			    (is_logic && (node->in[0]->from_ballot || node->in[1]->from_ballot));
}

static u32 hash_of(const struct node *node)
{
	u64 hash = node->immediate.bits + node->op;

	for (int i = 0; i < 3; i++)
		hash = (hash + (node->in[i] ? node->in[i]->id << 8 : 0)) * 0x9e3779b97f4a7c15;
	return (hash >> 40) % IR_BUCKETS;
}

static bool are_equal(const struct node *node, const struct node *key)
{
	return node->op == key->op && node->immediate.bits == key->immediate.bits &&
	       memcmp(node->in, key->in, sizeof(key->in)) == 0 &&
	       (key->op != IR_CONSTANT || node->wide == key->wide) &&
	       (key->op != IR_TABLE || memcmp(node->table, key->table, sizeof(vreg)) == 0);
}

static struct node *intern(struct ir *ir, const struct node *key)
{
	u16 *bucket = &ir->buckets[hash_of(key)];
	struct node *node;

	for (u32 id = key->op == IR_STORE ? 0 : *bucket; id; id = ir->nodes[id].next) {
		if (are_equal(&ir->nodes[id], key))
			return &ir->nodes[id];
	}
	if (ir->node_count == IR_MAX_NODES) {
		ir->overflowed = true;
		return ir->nodes;
	}
	node = &ir->nodes[ir->node_count];
	*node = *key;
	node->id = ir->node_count++;
	node->next = *bucket;
	*bucket = node->id;
	derive_properties(ir, node);
	if (node->op >= IR_EXPECT_ZERO && node->op <= IR_STORE)
		ir->roots[ir->root_count++] = node;
	return node;
}

struct node *ir_node(struct ir *ir, enum ir_op op, struct node *a, struct node *b, struct node *c,
		     union ir_immediate immediate)
{
	return intern(ir, &(struct node){ .op = op, .in = { a, b, c }, .immediate = immediate });
}

struct node *ir_constant(struct ir *ir, u64 value, bool wide)
{
	return intern(ir, &(struct node){ .op = IR_CONSTANT,
					  .wide = wide,
					  .immediate = { value & ir_all_bits(wide) } });
}

struct node *ir_table(struct ir *ir, const u32 values[LANES])
{
	u32 *table = ir->tables[ir->table_count], differences = 0, any = 0;
	struct node *node;
	u64 hash = 0;

	if (ir->table_count == IR_MAX_TABLES) {
		ir->overflowed = true;
		return ir->nodes;
	}
	for (u32 lane = 0; lane < LANES; lane++) {
		table[lane] = values[lane % ir->width];
		differences |= table[lane] ^ table[0];
		any |= table[lane];
		hash = hash * 31 + table[lane];
	}
	if (!differences)
		return ir_word(ir, table[0]);
	node = intern(ir, &(struct node){ .op = IR_TABLE, .immediate = { hash }, .table = table });
	if (node->table == table) {
		node->ones = any;
		ir->table_count++;
	}
	return node;
}

struct node *ir_field(struct ir *ir, u32 offset, u32 bytes)
{
	return ir_node(ir, IR_FIELD, NULL, NULL, NULL,
		       (union ir_immediate){ .offset = offset, .bytes = bytes });
}
