;; self: this
;; super: base
;; builtin: Console.* string.* String.* Math.* nameof var dynamic Object String Action Func Task
;; builtin: Dictionary IEnumerable IList List ValueTask ArgumentException ArgumentNullException
;; builtin: bool byte char decimal double float int long nint nuint object ref sbyte short string
;; builtin: uint ulong ushort void readonly global
;; builtin: Fact Theory Test TestCase TestMethod InlineData
;; builtin: .Add .ConfigureAwait .Select .ToArray .ToList .ToString .Where
;; helper: CollectionAssert StringAssert Is It Mock Substitute .Should .Be .Setup .Returns .Verify

(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(property_declaration name: (_) @name accessors: (accessor_list (accessor_declaration body: (_)))) @method
(property_declaration name: (_) @name value: (arrow_expression_clause)) @method
(field_declaration
  (modifier "const") (variable_declaration (variable_declarator name: (_) @name))) @constant
(attribute name: (_) @marker
  (#match? @marker "(^|[.])(Fact|Theory|Test|TestCase|TestCaseSource|(Data)?TestMethod)(Attribute)?$"))

(using_directive !name [(identifier) (qualified_name) (alias_qualified_name)] @imports)
(using_directive name: (_) @alias . [(identifier) (qualified_name) (alias_qualified_name)] @imports)
(type_parameter name: (_) @local)

; The syntax cannot tell a base class from an interface, but names like `IStore` do.
(interface_declaration (base_list [(identifier) (qualified_name) (generic_name)] @extends))
(base_list [(identifier) (qualified_name) (generic_name)] @implements
  (#match? @implements "^([\\w.]+[.])?I[A-Z][a-z]\\w*(<|$)"))
(base_list [(identifier) (qualified_name) (generic_name)] @extends)
(primary_constructor_base_type type: (_) @extends)

(invocation_expression function: [(identifier) (generic_name) (member_access_expression)] @calls)
(invocation_expression function: (member_binding_expression name: (_) @calls.token))
(object_creation_expression type: (_) @calls)
(attribute name: (_) @uses)
(type_argument_list [(identifier) (qualified_name) (generic_name)] @uses)
(parameter type: (_) @uses.each)
(variable_declaration type: (_) @uses.each)
(property_declaration type: (_) @uses.each)
(method_declaration returns: (_) @uses.each)
(catch_declaration type: (_) @uses)
