; In `use a::{b, c}`, each item is read as if it stood alone, and `finish` puts the prefix before it.
(scoped_use_list path: (_) @value) @define.prefix
(use_declaration argument: [(identifier) @name (scoped_identifier name: (_) @name)] @value @define.import)
(use_list [(identifier) @name (self) @name (scoped_identifier name: (_) @name)] @value @define.import)
(use_as_clause path: (_) @value alias: (_) @name @ignore) @define.import
(use_wildcard (_)? @value) @define.import @is.wildcard
(extern_crate_declaration name: (_) @value alias: (_) @name @ignore) @define.import
(mod_item name: (_) @name @ignore !body) @define.import @is.module
(mod_item name: (_) @name body: (_) @body) @define.namespace
(use_declaration) @define.item
(macro_invocation macro: (_) @value (token_tree "{")) @define.expansion
(source_file (expression_statement (macro_invocation macro: (_) @value) @define.expansion))
(attribute_item) @define.attribute

(struct_item name: (_) @name body: (_)? @body) @define.class
(union_item name: (_) @name body: (_) @body) @define.class
(enum_item name: (_) @name body: (_) @body) @define.enum
(enum_variant name: (_) @name) @define.class @is.variant
(trait_item name: (_) @name body: (_) @body) @define.interface
(trait_item name: (_) @name (trait_bounds (_) @base)) @define.interface
(associated_type name: (_) @name) @define.interface @is.variant
(associated_type name: (_) @name (trait_bounds (_) @base)) @define.interface
(impl_item trait: (_)? @base type: (_) @owner body: (_)? @body) @define.extension
(type_item name: (_) @name type: (_) @type) @define.alias
(type_parameter name: (_) @name) @define.type_parameter
(type_parameter name: (_) @name (trait_bounds (_) @base)) @define.type_parameter
(const_parameter name: (_) @name) @define.type_parameter
(where_predicate left: (type_identifier) @name (trait_bounds (_) @base)) @define.bound
(macro_definition name: (_) @name) @define.macro

(function_item name: (_) @name return_type: (_)? @type body: (_) @body) @define.function
(function_signature_item name: (_) @name return_type: (_)? @type) @define.function
(closure_expression return_type: (_)? @type body: (_) @body) @define.function
(function_type return_type: (_)? @type) @define.function
(self_parameter (self) @name) @define.parameter @is.receiver
(parameter pattern: (self) @name) @define.parameter @is.receiver
(parameter pattern: _ @name type: (_) @type) @define.parameter
(function_type (parameters (_type) @type @define.parameter))
(closure_parameters [(_pattern) "_"] @name @define.parameter)

(field_declaration name: (_) @name type: (_) @type) @define.variable
(ordered_field_declaration_list type: (_) @type @define.variable @is.numbered)
(const_item name: (_) @name type: (_) @type) @define.variable @is.item
(static_item name: (_) @name type: (_) @type) @define.variable @is.item
(let_declaration pattern: (_) @name type: (_)? @type value: (_)? @value) @define.variable
(let_condition pattern: (_) @name @define.variable value: (_) @value)
(for_expression pattern: (_) @name @define.variable value: (_) @value @is.of.element)
(match_expression value: (_) @value body: (_ (match_arm pattern: (_ . (_) @name @define.variable))))

[(block) (for_expression) (while_expression) (match_arm)] @scope
(if_expression condition: [(let_condition) (let_chain)]) @scope
(closure_expression body: (_) @return)
(macro_invocation (token_tree) @embedded)

(token_tree [(identifier) (self) (super) (crate)] @ignore)
(token_repetition (identifier) @ignore)
(token_tree_pattern (identifier) @ignore)
(attribute (identifier) @ignore)
(lifetime (identifier) @ignore)
(label (identifier) @ignore)
(type_binding name: (_) @ignore)
(visibility_modifier (_) @ignore)

; Patterns
(tuple_struct_pattern type: (_) @type) @tuple
((tuple_struct_pattern "(" _ @argument) @tuple (#not-match? @argument "^[,)]$"))
((tuple_pattern _ @argument) @tuple (#not-match? @argument "^[(,)]$"))
(struct_pattern type: (_) @type) @group
(struct_pattern (field_pattern) @argument) @group
(field_pattern name: (_) @name pattern: (_)? @inner) @entry
(slice_pattern) @operation.element @arguments
[(or_pattern) (captured_pattern)] @group
[(ref_pattern (_) @inner .) (mut_pattern (_) @inner .) (reference_pattern (_) @inner .)] @same

; Expressions
(macro_invocation macro: (identifier) @use.macro)
(macro_invocation macro: (scoped_identifier path: (_) @object name: (_) @name) @member.macro)
(_ path: (identifier) @use.type)
(scoped_identifier path: (self) @use.type)
(scoped_type_identifier path: (self) @use.type)
(scoped_identifier path: (scoped_identifier path: (_) @object name: (_) @name) @member.type)
(scoped_type_identifier path: (scoped_identifier path: (_) @object name: (_) @name) @member.type)
(scoped_identifier path: (_) @object name: (_) @name) @member
(scoped_identifier !path name: (_) @inner) @same
(scoped_type_identifier path: (_) @object name: (_) @name) @member.type
(shorthand_field_initializer (identifier) @use.shorthand)
[(identifier) (self)] @use
[(type_identifier) (primitive_type) (super) (crate)] @use.type
(call_expression function: (field_expression value: (_) @object field: (_) @name) @member.method)
(generic_function function: (field_expression value: (_) @object field: (_) @name) @member.method)
(field_expression value: (_) @object field: (_) @name) @member.field
(struct_expression name: (_) @object body: (_ (field_initializer field: (_) @name @member.field)))
(struct_expression name: (_) @object body: (_ (shorthand_field_initializer) @name @member.field @is.shorthand))
(call_expression function: (_) @callee arguments: (_) @arguments) @call
(struct_expression name: (_) @type) @new
(generic_function function: (_) @inner type_arguments: (_) @arguments) @generic
(generic_type type: (_) @inner) @generic
(generic_type_with_turbofish type: (_) @inner) @generic
(generic_type type_arguments: (_ [(_type) (type_binding)] @argument)) @generic
(generic_type_with_turbofish type_arguments: (_ (_type) @argument)) @generic
(type_cast_expression type: (_) @type) @cast
(try_expression (_) @inner) @operation.try
(await_expression (_) @inner) @operation.await
(index_expression . (_) @inner (range_expression)) @same
(index_expression . (_) @inner) @operation.index
(array_type element: (_) @argument) @builtin.Vec
(array_expression . (_) @argument) @literal.Vec
(tuple_type) @tuple.type
(tuple_expression) @tuple
[(bounded_type) (qualified_type)] @union
(match_expression body: (_ (match_arm value: (_) @argument))) @group.branches
(if_expression consequence: (_) @argument alternative: (_)? @argument) @group.branches
(block (_) @inner .) @same
(expression_statement [(if_expression) (match_expression) (unsafe_block) (block)] @inner . ";"?) @same
[
  (reference_type type: (_) @inner) (pointer_type type: (_) @inner) (type_binding type: (_) @inner)
  (abstract_type trait: (_) @inner) (dynamic_type trait: (_) @inner) (higher_ranked_trait_bound type: (_) @inner)
  (reference_expression value: (_) @inner) (binary_expression left: (_) @inner operator: ["+" "-" "|" "&"])
] @same
[(parenthesized_expression) (unary_expression) (unsafe_block) (else_clause) (bracketed_type)] @same
(string_literal) @literal.str
