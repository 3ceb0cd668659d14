import logo from "../logo.svg";

export function Brand({ size }: { size: number }) {
  return (
    <div class="brand">
      <img src={logo} alt="" width={size} height={size} />
      Posthorn
    </div>
  );
}
