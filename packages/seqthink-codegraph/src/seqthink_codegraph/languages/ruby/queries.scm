(class name: [(constant) @name (scope_resolution name: (_) @name)] body: (_)? @body) @define.class
(module name: [(constant) @name (scope_resolution name: (_) @name)] body: (_)? @body) @define.class
(method name: (_) @name body: (_)? @body) @define.function
(singleton_method name: (_) @name body: (_)? @body) @define.function
(assignment left: (constant) @name) @define.variable
[(block) (do_block)] @scope

(method_parameters (identifier) @ignore)
[(identifier) (constant)] @use
