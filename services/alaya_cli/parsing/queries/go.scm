;; builtin: append cap clear close copy delete len make max min new panic print println recover
;; builtin: any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32
;; builtin: int64 rune string uint uint8 uint16 uint32 uint64 uintptr fmt.* errors.New
;; builtin: testing.B testing.F testing.T .Error .String
;; helper: t require gomock mock .EXPECT

(function_declaration name: (_) @name
  (#match? @name "^(Test|Benchmark|Fuzz|Example)([^a-z]|$)")) @test.named
(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration name: (_)? @self type: (_) @owner))
  name: (_) @name (#match? @name "^Test[^a-z]")) @test.named
(method_declaration
  receiver: (parameter_list (parameter_declaration name: (_)? @self type: (_) @owner))
  name: (_) @name) @method
(method_elem name: (_) @name) @method
(type_spec name: (_) @name type: (struct_type)) @class
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(const_spec (identifier) @name (#not-eq? @name "_")) @constant

(import_spec name: (package_identifier)? @alias path: (_) @imports.path)
(type_parameter_declaration name: (_) @local)
(method_declaration receiver: (_) @ignored)

(field_declaration !name type: (_) @extends)
(interface_type (type_elem . [(type_identifier) (qualified_type) (generic_type)] @extends .))
(call_expression function: (_) @calls)
(qualified_type) @uses
(type_identifier) @uses
