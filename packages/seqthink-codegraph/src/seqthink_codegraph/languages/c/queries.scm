; What C and C++ share. Each `@name` of a declaration is a whole declarator, which declarators.py takes apart.
(function_definition type: (_)? @type declarator: (_) @name body: (_)? @body) @define.function
(declaration type: (_)? @type declarator: (_) @name) @define.variable
(field_declaration type: (_) @type declarator: (_) @name) @define.variable
(type_definition type: (_) @type declarator: (_) @name) @define.alias
(parameter_declaration type: (_) @type declarator: (_)? @name) @define.parameter
(struct_specifier name: (_)? @name body: (_) @body) @define.class
(union_specifier name: (_)? @name body: (_) @body) @define.class
(enum_specifier name: (_)? @name body: (_) @body) @define.enum
(enumerator name: (_) @name) @define.variable @is.constant

[(compound_statement) (for_statement)] @scope

[(struct_specifier name: (type_identifier) @use.tag) (union_specifier name: (type_identifier) @use.tag)]
(enum_specifier name: (type_identifier) @use.tag)
[(struct_specifier name: (_) @inner) (union_specifier name: (_) @inner) (enum_specifier name: (_) @inner)] @same
[(identifier) (type_identifier)] @use
[(primitive_type) (sized_type_specifier)] @use.primitive
(field_expression argument: (_) @object operator: "->" @is.arrow field: (field_identifier) @name) @member
(field_expression argument: (_) @object field: (field_identifier) @name) @member
(field_designator (field_identifier) @name) @member
(call_expression function: (_) @callee arguments: (_) @arguments) @call
[(cast_expression type: (_) @type) (compound_literal_expression type: (_) @type)] @cast
(subscript_expression argument: (_) @inner) @operation.index
(pointer_expression operator: "*" argument: (_) @inner) @operation.target
(conditional_expression consequence: (_) @inner) @same
(binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"]) @literal.bool
(binary_expression left: (_) @inner operator: ["+" "-"]) @same
[(type_descriptor type: (_) @inner) (assignment_expression left: (_) @inner)] @same
[(parenthesized_expression) (pointer_expression) (update_expression)] @same
[(string_literal) (concatenated_string)] @literal.text
(char_literal) @literal.char
((number_literal) @literal.double (#match? @literal.double "[.]"))
(number_literal) @literal.int
[(true) (false)] @literal.bool
(null) @literal.null
